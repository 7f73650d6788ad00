export const EXIT = {
  ok: 0,
  error: 1,
  usage: 2,
  indeterminate: 3,
  /** It ran and the answer is no. */
  no: 4,
  needsHuman: 5,
  budget: 6,
} as const;

export const SIGNAL_EXITS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;
