import type { AddCommand } from "./cli.ts";

export const addDoctorCommand: AddCommand = () => {};
