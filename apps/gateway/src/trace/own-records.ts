import type { LedgerTrace } from '#contracts';

/**
 * One event of a stop names many payments, of any agents, and a run's approval may say what PayPal's balance lacked. An agent
 * sees these without what is not for it, and so without their proofs.
 */
export function forAgent(trace: LedgerTrace): LedgerTrace {
  const shared = new Set<number>();
  const events = trace.events.map((event) => {
    const { paymentIds = [], shortfall } = (event.data ?? {}) as {
      paymentIds?: string[];
      shortfall?: string;
    };
    if (shortfall !== undefined) {
      shared.add(event.index);
      return { ...event, data: { ...(event.data as object), shortfall: undefined } };
    }
    if (!event.type.startsWith('outlay.sending.') || paymentIds.length <= 1) return event;
    shared.add(event.index);
    return { ...event, data: { ...(event.data as object), paymentIds: [trace.paymentId] } };
  });
  const records = trace.proof.records.filter(({ index }) => !shared.has(index));
  return { ...trace, events, proof: { ...trace.proof, records } };
}
