import type { LedgerTrace } from '#contracts';

/** One event of a stop names many payments, of any agents. An agent sees it with its own alone, and so without its proof. */
export function withoutOthersPayments(trace: LedgerTrace): LedgerTrace {
  const shared = new Set<number>();
  const events = trace.events.map((event) => {
    const { paymentIds = [] } = (event.data ?? {}) as { paymentIds?: string[] };
    if (!event.type.startsWith('outlay.sending.') || paymentIds.length <= 1) return event;
    shared.add(event.index);
    return { ...event, data: { ...(event.data as object), paymentIds: [trace.paymentId] } };
  });
  const records = trace.proof.records.filter(({ index }) => !shared.has(index));
  return { ...trace, events, proof: { ...trace.proof, records } };
}
