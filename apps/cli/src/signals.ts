/** Resolves at the first request to stop. Later ones are ignored: npm passes on a Ctrl-C that also arrives directly. */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}

const SHUTDOWN_LIMIT_MS = 120_000;

/** Every answer is durable before it is given, so a shutdown that hangs can simply be cut short. */
export async function shutDown(stop: () => Promise<void>): Promise<never> {
  setTimeout(() => process.exit(1), SHUTDOWN_LIMIT_MS);
  await stop();
  process.exit(0);
}
