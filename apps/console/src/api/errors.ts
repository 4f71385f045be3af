import type { FieldError } from '#contracts';

export class ApiError extends Error {
  constructor(
    /** 0 if no whole answer came. */
    readonly status: number,
    message: string,
    readonly errors: readonly FieldError[] = [],
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasStatus = (error: unknown, ...statuses: number[]): error is ApiError =>
  error instanceof ApiError && statuses.includes(error.status);

/** A refusal that a form shows at one of its fields. */
export const invalid = (field: string, message: string): ApiError =>
  new ApiError(400, message, [{ field, message }]);

/** The request may have been carried out all the same. */
export const isUncertain = (error: unknown): boolean => hasStatus(error, 0, 500, 502, 503, 504);

/**
 * When a reply is lost, or a repeat is refused because the first went through, the state tells what happened.
 * `readBack` gives the result if the change was made, and otherwise the error stands.
 */
export async function orReadBack<Result>(
  sending: Promise<Result>,
  readBack: () => Promise<Result | undefined | false>,
): Promise<Result> {
  try {
    return await sending;
  } catch (error) {
    const result =
      (isUncertain(error) || hasStatus(error, 404, 409)) && (await readBack().catch(() => undefined));
    if (result) return result;
    throw error;
  }
}
