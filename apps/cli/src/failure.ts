export const MISUSE = 2;

/** The command was called wrongly, or with a file that it cannot use. It exits with 2; other failures exit with 1. */
export class UsageError extends Error {}

/** `SettingsError` is known by its shape, so that a command which needs no service does not load one. */
export const exitStatusOf = (error: unknown): number =>
  error instanceof UsageError || (error instanceof Error && 'problems' in error) ? MISUSE : 1;

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
