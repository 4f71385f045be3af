import { z } from 'zod';
import type { PaymentStatus } from '../payment-status.js';
import { Instant } from '../values.js';

/**
 * The executor sends only for this long after it was last found to know every stop. So a stop that cannot reach it
 * takes hold all the same, once this time has passed.
 */
export const PERMIT_MS = 5_000;

/** The last event of the stream `deployment` that the executor has applied: position 0 and no id before the first. */
export const StopCursor = z.object({ position: z.int().min(0), eventId: z.string().nullable() });
export type StopCursor = z.infer<typeof StopCursor>;

/** The executor's cursor, and the time by its database. */
export interface StopsRead {
  readonly cursor: StopCursor;
  readonly at: string;
}

/** What `mandate-policy` has after a cursor. */
export const StopPage = z.object({
  /** Signed events with no gap, and only those that the broker has. They start over at 1 if the cursor's event is unknown. */
  messages: z.array(z.string()),
  /** Whether the stream ends with them, but for renewals and lapses, which stop nothing. */
  isComplete: z.boolean(),
});
export type StopPage = z.infer<typeof StopPage>;

/** `after` and `askedAt` are from a `StopsRead` that was answered before the page was asked for. */
export const StopUpdate = StopPage.extend({ after: StopCursor, askedAt: Instant });
export type StopUpdate = z.infer<typeof StopUpdate>;

export const SentQuery = z.object({ paymentIds: z.array(z.string()).max(10_000) });
export type SentQuery = z.infer<typeof SentQuery>;

/** Of the payments asked about, those that a stop has not stopped. All the others are certainly unsent. */
export interface SentPayments {
  /** PayPal has them or may have: `unknown`, `pending` or `paid`. */
  readonly sent: readonly { readonly id: string; readonly status: PaymentStatus }[];
  /** They had ended already, for another reason than a stop. */
  readonly ended: readonly string[];
}
