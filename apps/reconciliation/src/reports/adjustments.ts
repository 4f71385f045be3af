import type { Adjustment, PeriodClose, ReconciliationReport } from '#contracts';
import { holds, overlapOf, type Span } from '../spans.js';

export type Lists = Pick<ReconciliationReport, 'payments' | 'findings' | 'movements'>;

interface Entry extends Omit<Adjustment, 'closeId' | 'was' | 'now'> {
  readonly state: string;
}

function entriesOf({ payments, findings, movements }: Lists, span: Span): Map<string, Entry> {
  const entry = (
    subject: Entry['subject'],
    id: string,
    state: string,
    item: Pick<Entry, 'at' | 'amount' | 'currency'>,
  ): Entry => ({
    subject,
    id,
    at: item.at,
    amount: item.amount,
    currency: item.currency,
    state,
  });
  const entries = [
    ...payments.map((item) => entry('payment', item.id, item.status, item)),
    ...findings.map((item) => entry('finding', item.id, `${item.kind}, ${item.status}`, item)),
    ...movements.map((item) => entry('movement', item.reference, item.kind, item)),
  ];
  return new Map(
    entries
      .filter(({ at }) => holds(span, Date.parse(at)))
      .map((each) => [[each.subject, each.id, each.amount, each.currency].join(' '), each]),
  );
}

/** What has arrived, changed or gone since the close, in the part of its period that `period` shares. */
export function adjustmentsSince(
  close: PeriodClose,
  closed: Lists,
  current: Lists,
  period: Span,
): Adjustment[] {
  const shared = overlapOf(period, { from: Date.parse(close.from), to: Date.parse(close.to) });
  if (!shared) return [];
  const before = entriesOf(closed, shared);
  const after = entriesOf(current, shared);
  return [...new Map([...before, ...after])].flatMap(([key, { state, ...entry }]) => {
    const was = before.get(key)?.state ?? null;
    const now = after.has(key) ? state : null;
    return was === now ? [] : { closeId: close.id, ...entry, was, now };
  });
}
