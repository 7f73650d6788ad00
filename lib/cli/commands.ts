import type { AddCommand } from "./cli.ts";
import { addCompletionsCommand } from "./completions.ts";
import { addDoctorCommand } from "./doctor.ts";
import { addFindingsCommand } from "./findings.ts";
import { addGudCommand } from "./gud.ts";
import { addInstallCommand } from "./install.ts";
import { addReviewCommand } from "./review.ts";
import { addReviewsCommand } from "./reviews.ts";
import { addTaskCommands } from "./task_commands.ts";
import { addTrustCommand } from "./trust.ts";
import { addVerifyCommand } from "./verify.ts";

/** In the order that `--help` lists them. */
export const COMMANDS: readonly AddCommand[] = [
  addReviewCommand,
  addVerifyCommand,
  addReviewsCommand,
  addFindingsCommand,
  addTaskCommands,
  addDoctorCommand,
  addTrustCommand,
  addInstallCommand,
  addCompletionsCommand,
  addGudCommand,
];
