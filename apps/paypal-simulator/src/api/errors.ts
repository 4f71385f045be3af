import { randomBytes } from 'node:crypto';
import type { z } from 'zod';

/** An answer other than success. Thrown, so that a route reads as its ordinary path. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: object,
  ) {
    super(`Refused with ${status}`);
  }
}

export function refusal(status: number, name: string, message: string, details?: object[]): Refusal {
  return new Refusal(status, { name, message, debug_id: randomBytes(7).toString('hex').slice(1), details });
}

/** Orders and Payments put the code in `details[].issue`; Payouts puts it in `name`. */
export function unprocessable(issue: string): Refusal {
  const description = `${issue.charAt(0)}${issue.slice(1).toLowerCase().replaceAll('_', ' ')}.`;
  return refusal(422, 'UNPROCESSABLE_ENTITY', 'The action failed business validation.', [
    { issue, description },
  ]);
}

/** A whole batch is refused for one receiver. `field` says whose, where PayPal does. */
export function receiverRefused(index?: number): Refusal {
  const field = index === undefined ? undefined : `items[${index}].receiver`;
  return refusal(400, 'VALIDATION_ERROR', 'Invalid request - see details.', [
    { field, location: 'body', issue: 'Receiver is invalid or does not match with type' },
  ]);
}

export function notFound(): Refusal {
  return refusal(404, 'RESOURCE_NOT_FOUND', 'No resource has this id.', [{ issue: 'INVALID_RESOURCE_ID' }]);
}

export function serverError(): Refusal {
  return refusal(500, 'INTERNAL_SERVER_ERROR', 'An internal server error occurred.');
}

export function parse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  name = 'INVALID_REQUEST',
): z.infer<Schema> {
  const parsed = schema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const details = parsed.error.issues.slice(0, 20).map(({ path, message }) => ({
    field: `/${path.join('/')}`,
    issue: 'INVALID_PARAMETER_VALUE',
    description: message,
  }));
  throw refusal(400, name, 'The request is not well-formed.', details);
}
