import pg from 'pg';

function sqlStateOf(error: unknown): string | undefined {
  const cause = (error as { driverError?: unknown } | undefined)?.driverError ?? error;
  return cause instanceof pg.DatabaseError ? cause.code : undefined;
}

export const isDeadlock = (error: unknown): boolean => sqlStateOf(error) === '40P01';

/** What a transaction had counted on has proved untrue. */
export class Conflict extends Error {}

/** That, a deadlock or a serialization failure. The transaction can run again at once. */
export const isConflict = (error: unknown): boolean =>
  error instanceof Conflict || isDeadlock(error) || sqlStateOf(error) === '40001';

/** `statement_timeout` or `lock_timeout` has passed. */
export const isTimeout = (error: unknown): boolean => /^(57014|55P03)$/.test(sqlStateOf(error) ?? '');

/** An earlier statement of the transaction has failed. */
export const isAborted = (error: unknown): boolean => sqlStateOf(error) === '25P02';

export const isUniqueViolation = (error: unknown): boolean => sqlStateOf(error) === '23505';

/** Raised by `assert_fit()` while the database may be, or is known to be, a restored backup. */
export const isHalted = (error: unknown): boolean => sqlStateOf(error) === 'OL001';

/** A failure that the same input would cause again: bad data, a broken constraint, or a bug. */
export function isDefect(error: unknown): boolean {
  const state = sqlStateOf(error);
  if (state !== undefined) return /^(22|23|54)/.test(state);
  return error instanceof TypeError || error instanceof RangeError || error instanceof SyntaxError;
}

/** A failure that should pass: the database is unreachable, restarting, overloaded or halted. */
export function isOutage(error: unknown): boolean {
  const state = sqlStateOf(error);
  if (state !== undefined) return /^(08|25P03|40|53|55P03|57|OL)/.test(state);
  const { code = '', message = '' } = error as { code?: string; message?: string };
  return /^E[A-Z_]+$/.test(code) || /connection|timeout/i.test(message);
}

export const isDiskFull = (error: unknown): boolean => sqlStateOf(error) === '53100';
