import { z } from 'zod';
import { PAYMENT_EVENTS as V1 } from '../v1/payments.js';
import { Actor, Rail } from '../v1/values.js';
import { PAYOUT_EVENTS } from '../v2/payouts.js';
import { StopCause } from './stops.js';

export const PAYMENT_EVENTS = {
  'outlay.payment.attempt-started.v2': V1['outlay.payment.attempt-started.v1'].extend({
    /** How far the executor had read the stream `deployment`. Earlier releases read none of it. */
    stopsRead: z.int().optional(),
  }),
  'outlay.payment.attempt-refused.v2': V1['outlay.payment.attempt-refused.v1'].extend({
    /** From now on it shares a call only with its own agent's payouts, and with at most so many. */
    maxItems: z.int().min(1).optional(),
  }),
  /** PayPal's batch under this id is known in full and lacks the payment, so none of its attempts acted or ever can. */
  'outlay.payment.batch-left.v2': PAYOUT_EVENTS['outlay.payment.batch-left.v1'].partial({ maxItems: true }),
  'outlay.payment.outcome-recorded.v2': V1['outlay.payment.outcome-recorded.v1'].extend({
    /** For a `pending` payout whose item has been read: whether its payee has yet to claim it. */
    isUnclaimed: z.boolean().optional(),
    /** Set when it ended unsent because somebody stopped it. */
    stop: z.object({ cause: StopCause, by: Actor }).optional(),
    runId: z.string().optional(),
  }),
  'outlay.payment.escalated.v2': V1['outlay.payment.escalated.v1'].extend({ runId: z.string().optional() }),
  /** PayPal refused a call for a reason that concerns the whole account, so the payments that it affects wait. */
  'outlay.rail.paused.v1': z.object({
    rail: Rail,
    /** Set where only one balance is too low. */
    currency: z.string().optional(),
    /** PayPal's, such as `INSUFFICIENT_FUNDS`. */
    code: z.string(),
    message: z.string(),
  }),
  /** PayPal has a payment of this deployment that the database does not. Nothing more is sent, and spending is frozen. */
  'outlay.executor.halted.v1': z.object({ message: z.string(), references: z.array(z.string()) }),
  /** An admin lifted the freeze that the halt caused. Batches are numbered anew, after `batchPrefix`. */
  'outlay.executor.resumed.v1': z.object({ batchPrefix: z.string(), by: Actor }),
};
