import { createHash } from 'node:crypto';
import { z } from 'zod';
import { LIMITS, parseWith, RunItemRequest, RunRequest, type FieldError } from '#contracts';
import { parseJsonBody, Problem, readWithText, valid } from '#service';
import { canonicalJson } from '#signing';
import { errorsIn } from '../decisions/request.js';
import { slicer } from '../slices.js';

export interface DraftItem extends RunItemRequest {
  readonly line: number;
  readonly retries?: string | undefined;
  /** The note of a PayPal client's item. */
  readonly reasoning?: string | undefined;
}

/** A run that is yet to be judged. */
export interface Draft extends Omit<RunRequest, 'items'> {
  readonly items: readonly DraftItem[];
  readonly retryOf?: string | undefined;
}

const MAX_ERRORS = 20;
const Header = RunRequest.extend({ items: z.array(z.unknown()).min(1) });

/** Checks the items a few at a time, since decisions share this thread. The key salts the hash, as a payment's does. */
export async function readRunBody(body: Buffer, key: string): Promise<{ draft: Draft; bodyHash: string }> {
  const { items: given, ...header } = valid(parseWith(Header, parseJsonBody(body)));
  if (given.length > LIMITS.runItems)
    throw Problem.tooLarge(`items holds more than ${LIMITS.runItems}. Divide them among several runs.`);
  const hash = createHash('sha256').update(key + canonicalJson(header));
  const items: DraftItem[] = [];
  const errors: FieldError[] = [];
  const pause = slicer();
  for (const [index, input] of given.entries()) {
    const read = readItem(input, items.at(-1)?.line ?? 0);
    if ('errors' in read)
      errors.push(
        ...read.errors.map(({ field, message }) => ({
          field: `items[${index}]${field === 'body' ? '' : `.${field}`}`,
          message,
        })),
      );
    else {
      items.push(read);
      hash.update(canonicalJson(read));
    }
    if (errors.length >= MAX_ERRORS) break;
    await pause();
  }
  if (errors.length > 0) throw Problem.invalid(errors);
  return { draft: { ...header, items }, bodyHash: hash.digest('hex') };
}

function readItem(input: unknown, lastLine: number): DraftItem | { errors: readonly FieldError[] } {
  try {
    const item = readWithText(RunItemRequest, input);
    const { line = lastLine + 1 } = item;
    const errors =
      line > lastLine ? errorsIn(item) : [{ field: 'line', message: 'must be after the line before it' }];
    return errors.length > 0 ? { errors } : Object.assign(item, { line });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { errors: error.extras.errors ?? [{ field: 'evidence', message: 'holds too much' }] };
  }
}
