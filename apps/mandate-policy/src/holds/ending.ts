import type { Breach, Stopped } from '#contracts';
import type { NewEvent } from '#eventing';
import { POLICY_ACTOR } from '../streams.js';
import type { OpenHold } from './open-hold.js';

export const LISTED = 1_000;
export const NOTHING_STOPPED: Stopped = { holds: [], holdCount: 0, tasks: [], taskCount: 0 };

export interface EndedHold {
  readonly hold: OpenHold;
  readonly breaches: Breach[];
}

/** It is the mandate that says no, whichever person's action showed it. */
export function endingOf({ hold: { row, place }, breaches }: EndedHold): NewEvent {
  const data = { paymentId: row.id, rootId: row.stream, review: { by: POLICY_ACTOR }, breaches };
  return { type: 'payment.rejected', data, ...place };
}

export function stoppedHolds(ended: readonly EndedHold[]): Pick<Stopped, 'holds' | 'holdCount'> {
  const holds = ended.slice(0, LISTED).map(({ hold: { row, instruction }, breaches }) => ({
    id: row.id,
    amount: instruction.amount,
    currency: instruction.currency,
    payee: instruction.payeeId,
    cause: breaches[0]?.message ?? '',
  }));
  return { holds, holdCount: ended.length };
}
