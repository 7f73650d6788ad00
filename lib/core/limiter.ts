export type Limiter = <T>(task: () => Promise<T>) => Promise<T>;

/** Runs tasks in the order given, at most `width` at a time. */
export function limiter(width: number): Limiter {
  const waiting: (() => void)[] = [];
  let free = width;
  return async (task) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}

/** `Promise.all` that waits for every task before it rejects, so that none is still writing during clean-up. */
export async function allFinished<T extends readonly unknown[] | []>(
  tasks: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(tasks);
  return await Promise.all(tasks);
}
