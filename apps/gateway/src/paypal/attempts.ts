import { randomUUID } from 'node:crypto';
import type { KeyUse } from '#contracts';
import { Problem } from '#service';

const MAX_REFUSALS = 50;

export type Attempt<Made> = { readonly made: Made } | { readonly earlier: KeyUse };

/**
 * At PayPal a refused request does not use up its id, and programs make theirs from the job, as in "payroll-03". Outlay's keys
 * are used up by a denial too. So an id stands for a series of keys, and each request walks it to the first that was not denied.
 */
export async function attemptUnder<Made>(
  id: string | undefined,
  attempt: (idempotencyKey: string) => Promise<Attempt<Made>>,
): Promise<Attempt<Made>> {
  if (id === undefined) return attempt(randomUUID());
  for (let nth = 0; nth < MAX_REFUSALS; nth++) {
    const result = await attempt(`paypal ${nth} ${id}`);
    if (!('earlier' in result && result.earlier.isDenied)) return result;
  }
  throw new Problem(
    422,
    'idempotency-key-reused',
    `Not paid: Outlay has refused ${MAX_REFUSALS} requests with this id. Do not retry; tell a person. Once the cause is fixed, it needs a new id.`,
  );
}
