import { z } from 'zod';
import { StopCause } from '../events/v3/stops.js';
import type { PaymentStatus } from '../payment-status.js';
import { Actor, Amount } from '../values.js';

const Effect = z.enum(['wait', 'end']);

export const PaymentSum = z.object({
  count: z.int(),
  totals: z.array(z.object({ currency: z.string(), amount: Amount })),
});
export type PaymentSum = z.infer<typeof PaymentSum>;

/** What a stop did to payments that were approved already. */
export const Recall = z.object({
  confirmed: z
    .boolean()
    .describe('The executor has applied the stop, and it survives a failover. If not, send it again.'),
  message: z.string(),
  effect: Effect.describe(
    'Whether the payments wait until the stop is lifted, or end and free their budget.',
  ),
  count: z
    .int()
    .nullable()
    .describe(
      'The payments that were stopped unsent. If unconfirmed, all that it covers; null if those could not be read.',
    ),
  totals: PaymentSum.shape.totals,
});
export type Recall = z.infer<typeof Recall>;

export const LIFTS = ['release', 'drop'] as const;
export type Lift = (typeof LIFTS)[number];

export const Lifted = PaymentSum.extend({
  waiting: z.enum(LIFTS),
  unknownCount: z
    .int()
    .describe('Those that PayPal may already have. They cannot be dropped, and a drop does not count them.'),
}).describe('The payments that were released or dropped. One that another pause holds is not released.');
export type Lifted = z.infer<typeof Lifted>;

export const PaymentStop = z.object({
  effect: Effect,
  cause: z.enum([...StopCause.options, 'freeze']),
  by: Actor,
});
export type PaymentStop = z.infer<typeof PaymentStop>;

/** `id` is that of the mandate, payee, key, run or open AP2 mandate, and empty for the freeze. */
export const StopSubject = z.object({
  cause: z.enum([
    'freeze',
    'pause',
    'revocation',
    'suspension',
    'key_revocation',
    'ap2_revocation',
    'run_stop',
  ]),
  id: z.string(),
});
export type StopSubject = z.infer<typeof StopSubject>;

export interface CoveredPayment {
  readonly id: string;
  readonly cents: string;
  readonly currency: string;
  readonly status: PaymentStatus;
  /** False for one that PayPal is known to have. */
  readonly isStopped: boolean;
}

/** Why a stop may not survive a failover; null if it will. */
export interface StopDurability {
  readonly doubt: string | null;
}
