import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it neither throws nor answers false or undefined. Past the deadline its last error is thrown. */
export async function until<Result>(
  attempt: () => Result | Promise<Result>,
  { timeoutMs = 60_000, what = 'the condition' }: { timeoutMs?: number; what?: string } = {},
): Promise<Exclude<Result, false | undefined>> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 20; ; pauseMs = Math.min(2 * pauseMs, 250)) {
    try {
      const result = await attempt();
      if (result !== false && result !== undefined) return result as Exclude<Result, false | undefined>;
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    if (performance.now() > deadline + pauseMs) throw new Error(`Gave up waiting for ${what}`);
    await sleep(pauseMs);
  }
}

/** `until` for a block of assertions. */
export async function eventually(assertions: () => unknown, timeoutMs?: number): Promise<void> {
  await until(
    async () => {
      await assertions();
      return true;
    },
    { timeoutMs },
  );
}
