import { z } from 'zod';
import { MANDATE_EVENTS as V1 } from '../v1/mandates.js';
import { Actor, Instant } from '../v1/values.js';

export const StopCause = z.enum([
  'pause',
  'revocation',
  'suspension',
  'key_revocation',
  'ap2_revocation',
  'drop',
  'cancellation',
  'run_stop',
]);

const paymentIds = z.array(z.string());

/**
 * What `mandate-policy` tells the executor about approved payments. These share the stream `deployment` with the freeze, so
 * they have one order, and a position in it says which of them the executor has read. A long list takes several events.
 */
export const STOP_EVENTS = {
  /** With `wait` they are not sent until they are released. With `end` they never are, whatever comes later. */
  'outlay.sending.stopped.v1': z.object({
    paymentIds,
    effect: z.enum(['wait', 'end']),
    cause: StopCause,
    /** The id of the mandate, payee, key or run that was stopped. Absent for what is dropped when a freeze is lifted. */
    subject: z.string().optional(),
    /** Why, in a sentence for people. */
    message: z.string(),
    by: Actor,
  }),
  /** A pause or the freeze was lifted with `drop`. The scheduled payments whose time had come by then end too. */
  'outlay.schedule.dropped.v1': z.object({
    /** Of the mandate's budget: its root's id, or a task's own. Absent for the freeze. */
    budgetId: z.string().optional(),
    by: Actor,
  }),
  /** Their pause or the freeze was lifted. Past its deadline, each waits to be renewed or to lapse. */
  'outlay.sending.released.v1': z.object({ paymentIds, by: Actor }),
  /** Their mandates still allow them, and they may be sent until `deadline`. */
  'outlay.sending.renewed.v1': z.object({ paymentIds, deadline: Instant }),
  /** They will not be renewed again, so their last deadline is final. */
  'outlay.sending.lapsed.v1': z.object({ paymentIds, message: z.string() }),
  /** In the root's stream, as before. `stop` and `isUnclaimed` are those of the outcome which it books. */
  'outlay.payment.booked.v2': V1['outlay.payment.booked.v1'].extend({
    stop: z.object({ cause: StopCause, by: Actor }).optional(),
    isUnclaimed: z.boolean().optional(),
  }),
};
