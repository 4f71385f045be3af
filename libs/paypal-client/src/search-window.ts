import type { PayPalClient } from './client.js';
import type { Failure } from './replies.js';
import type { Balances, OddRow, SearchPage, SearchRow } from './reports.js';

export type ReportReader = Pick<PayPalClient, 'searchTransactions' | 'readBalances'>;

/** Epoch milliseconds, on whole seconds. */
interface Span {
  readonly from: number;
  readonly to: number;
}

/** One window of Transaction Search, read to its last page. */
export interface SearchWindow {
  readonly kind: 'read';
  /** It ends where PayPal's data does, which can be before the end that was asked for. */
  readonly span: Span;
  readonly accountId: string | undefined;
  readonly rows: readonly SearchRow[];
  readonly oddRows: readonly OddRow[];
  readonly pages: readonly SearchPage[];
}

function endOf({ endsAt, refreshedAt }: SearchPage): number {
  return Math.min(...[endsAt, refreshedAt].map((time) => (time === undefined ? Infinity : Date.parse(time))));
}

export async function readSearchWindow(
  paypal: ReportReader,
  { from, to }: Span,
): Promise<SearchWindow | Failure> {
  const pages: SearchPage[] = [];
  do {
    const reply = await paypal.searchTransactions({
      from: new Date(from),
      to: new Date(to),
      page: pages.length + 1,
    });
    if (reply.kind !== 'ok') return reply;
    pages.push(reply.value);
  } while (pages.length < (pages.at(-1)?.totalPages ?? 0));
  const rows = pages.flatMap((page) => page.rows);
  const oddRows = pages.flatMap((page) => page.oddRows);
  if (rows.length + oddRows.length < (pages.at(-1)?.totalItems ?? 0))
    return { kind: 'unknown', detail: 'Its pages hold fewer rows than they announce.' };
  const span = { from, to: Math.floor(Math.min(to, ...pages.map(endOf)) / 1_000) * 1_000 };
  return { kind: 'read', span, accountId: pages[0]?.accountId, rows, oddRows, pages };
}

export interface WindowBalances extends Span {
  readonly kind: 'read';
  readonly opening: Balances['totals'];
  readonly closing: Balances['totals'];
  readonly withheld: Balances['withheld'];
}

/** `unavailable`: PayPal gives no balance, or none for exactly these instants. */
export async function readWindowBalances(
  paypal: ReportReader,
  span: Span,
): Promise<WindowBalances | { kind: 'unavailable' } | Failure> {
  const read: Balances[] = [];
  for (const at of [span.from, span.to]) {
    const reply = await paypal.readBalances(new Date(at));
    if (reply.kind !== 'ok') return reply.kind === 'refused' ? { kind: 'unavailable' } : reply;
    if (Date.parse(reply.value.asOf ?? '') !== at) return { kind: 'unavailable' };
    read.push(reply.value);
  }
  const [opening, closing] = read as [Balances, Balances];
  return {
    kind: 'read',
    ...span,
    opening: opening.totals,
    closing: closing.totals,
    withheld: closing.withheld,
  };
}
