import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Actor, Amount, Instant } from '../values.js';
import { ApiKey } from './access.js';
import { Stopped, StopReport } from './mandates.js';
import { PAYEE_STATUSES } from './payees.js';

/** How many items each list in the answer to a revocation holds at most. */
export const ACTIVITY_LISTED = 100;

const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item).describe(`The newest ${ACTIVITY_LISTED}.`), count: z.int() });

const BriefPayment = z.object({
  id: z.string(),
  status: z.enum(PAYMENT_STATUSES),
  amount: Amount,
  currency: z.string(),
  payee: z.string().nullable(),
  decidedAt: Instant,
});

/** What a key, and the keys of tasks that descend from it, did from 24 hours before its revocation. */
export const KeyActivity = z.object({
  since: Instant,
  payments: listOf(BriefPayment),
  totals: z
    .array(
      z.object({ status: z.enum(PAYMENT_STATUSES), currency: z.string(), amount: Amount, count: z.int() }),
    )
    .describe('Of all those payments but the denied.'),
  approvals: listOf(BriefPayment).describe('Held payments that it approved, alone or with others.'),
  payeeRequests: listOf(
    z.object({ id: z.string(), name: z.string(), account: z.string(), status: z.enum(PAYEE_STATUSES) }),
  ).describe('Payees whose last request is its own.'),
});
export type KeyActivity = z.infer<typeof KeyActivity>;

export const RevokedKey = ApiKey.extend({
  ...StopReport.shape,
  holdsEnded: z
    .boolean()
    .describe(
      'False if `mandate-policy` did not answer in time. The holds then end by themselves, and cannot be approved.',
    ),
  stopped: Stopped.pick({ holds: true, holdCount: true })
    .nullable()
    .describe('The holds that ended with it.'),
  activity: KeyActivity.nullable().describe('Null while `holdsEnded` is false. Revoke again to read it.'),
  keysMade: listOf(ApiKey).describe(
    'In that day too. Those for tasks end with it, and any others go on working.',
  ),
});
export type RevokedKey = z.infer<typeof RevokedKey>;

/** What `mandate-policy` adds to the answer. */
export type RevocationEffects = { [Field in 'stopped' | 'activity']: NonNullable<RevokedKey[Field]> };

export const RevocationNotice = z.object({
  revokedKeyId: z.string(),
  revokedAt: Instant,
  by: Actor.optional(),
  keyIds: z.array(z.string()).max(LIMITS.listItems),
});
export type RevocationNotice = z.infer<typeof RevocationNotice>;
