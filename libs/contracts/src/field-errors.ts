import type { z } from 'zod';
import { nullIsAbsent, readFields } from './absent.js';
import { pathOf } from '#signing';

/** `message` continues a sentence that begins with the field's name. */
export interface FieldError {
  readonly field: string;
  readonly message: string;
}

export type Parsed<Value> =
  | { readonly ok: true; readonly value: Value }
  | { readonly ok: false; readonly errors: readonly FieldError[] };

const MAX_ERRORS = 20;
const MAX_FIELD_CHARS = 120;

function phrase(issue: z.core.$ZodRawIssue): string | undefined {
  const unit = issue.origin === 'string' ? ' characters' : issue.origin === 'array' ? ' items' : '';
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type') return `must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.join(', ')}`;
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}${unit}`;
  if (issue.code === 'too_small') return unit ? 'must not be empty' : `must be at least ${issue.minimum}`;
  return undefined;
}

function fieldErrorsOf(issue: z.core.$ZodIssue, whole: string): FieldError[] {
  if (issue.code !== 'unrecognized_keys')
    return [{ field: pathOf(issue.path) || whole, message: issue.message }];
  return issue.keys.map((key) => ({
    field: pathOf([...issue.path, key.slice(0, MAX_FIELD_CHARS).toWellFormed()]),
    message: 'is not a known field; check its spelling or remove it',
  }));
}

/** Checks input from outside; `whole` names the input in errors that concern no one field. */
export function parseWith<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  whole = 'body',
): Parsed<z.infer<Schema>> {
  let result = schema.safeParse(input, { error: phrase });
  // Many clients send `null` for what they leave out. Most requests have none, and are read once.
  if (!result.success) result = schema.safeParse(readFields(schema, input, nullIsAbsent), { error: phrase });
  if (result.success) return { ok: true, value: result.data };
  return {
    ok: false,
    errors: result.error.issues.flatMap((issue) => fieldErrorsOf(issue, whole)).slice(0, MAX_ERRORS),
  };
}

export function describeFieldErrors(errors: readonly FieldError[]): string {
  return errors.map(({ field, message }) => `${field} ${message}.`).join(' ');
}
