type Log = (fields: object, message: string) => void;

/** The part of pino that this library uses. */
export interface EventingLogger {
  readonly debug: Log;
  readonly warn: Log;
  readonly error: Log;
}

/** Only the message: a driver's error object can hold a query's parameters or a connection's password. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}
