import { centsRoundedUp, formatAmount, type Cents } from '#money';
import type { Deferred, Failure, PayPalClient, SearchPage, SearchRow } from '#paypal-client';
import { canonicalJson, sha256Hex } from '#signing';
import { kindOfCode, stateOfLetter } from '#statements';
import { holds, wholeSecond, type Span } from '../spans.js';
import { paymentIdIn, type BookRow } from '../store/book-rows.js';

/** One window of Transaction Search, read to its last page. */
export interface Window {
  readonly kind: 'read';
  /** It ends where PayPal's data does, which can be before the end that was asked for. */
  readonly span: Span;
  readonly accountId: string | undefined;
  readonly rows: readonly SearchRow[];
  readonly pageHashes: string[];
}

export type BalanceCheck =
  { readonly kind: 'agree' | 'unknown' } | { readonly kind: 'differ'; readonly detail: string };

/** `transactionId` is not unique. */
const keyOf = ({ transactionId, code, money }: SearchRow): string =>
  [transactionId, code, centsRoundedUp(money.amount), money.currency].join(' ');

export function toBookRow(row: SearchRow): BookRow {
  const { transactionId, code = '', money, relatedId } = row;
  return {
    searchKey: keyOf(row),
    transactionId,
    kind: kindOfCode(code, money.amount.startsWith('-')),
    state: stateOfLetter(row.status ?? ''),
    at: row.initiatedAt,
    ...money,
    accounts: [row.counterpartyEmail, row.counterpartyId].filter((account) => account !== undefined),
    paymentId: paymentIdIn(row.invoiceId, row.customField),
    relatedId,
    name: row.counterpartyName,
    description: code,
  };
}

function endOf({ endsAt, refreshedAt }: SearchPage): number {
  return Math.min(...[endsAt, refreshedAt].map((time) => (time === undefined ? Infinity : Date.parse(time))));
}

export async function readWindow(paypal: PayPalClient, { from, to }: Span): Promise<Window | Failure> {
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
  if (rows.length < (pages.at(-1)?.totalItems ?? 0))
    return { kind: 'unknown', detail: 'Its pages hold fewer rows than they announce.' };
  return {
    kind: 'read',
    span: { from, to: wholeSecond(Math.min(to, ...pages.map(endOf))) },
    accountId: pages[0]?.accountId,
    rows,
    pageHashes: pages.map((page) => sha256Hex(canonicalJson(page))),
  };
}

/** Opening balance plus rows must be the closing balance: a check for missing rows that does not rest on the paging. */
export async function checkBalances(
  paypal: PayPalClient,
  { span, rows }: Window,
): Promise<BalanceCheck | Deferred> {
  const excess = new Map<string, Cents>();
  const add = (currency: string, cents: Cents): unknown =>
    excess.set(currency, (excess.get(currency) ?? 0n) + cents);
  for (const [at, sign] of [
    [span.from, 1n],
    [span.to, -1n],
  ] as const) {
    const reply = await paypal.readBalances(new Date(at));
    if (reply.kind === 'refused') return { kind: 'unknown' };
    if (reply.kind !== 'ok') return { ...reply, kind: 'deferred' };
    if (Date.parse(reply.value.asOf ?? '') !== at) return { kind: 'unknown' };
    for (const { amount, currency } of reply.value.totals) add(currency, sign * centsRoundedUp(amount));
  }
  for (const { money, fee, status, initiatedAt } of rows) {
    if (status === 'D' || !holds(span, Date.parse(initiatedAt))) continue;
    for (const { amount, currency } of fee ? [money, fee] : [money]) add(currency, centsRoundedUp(amount));
  }
  const off = [...excess].filter(([, cents]) => cents !== 0n);
  if (off.length === 0) return { kind: 'agree' };
  const amounts = off.map(([currency, cents]) => `${formatAmount(cents, currency)} ${currency}`).join(', ');
  return {
    kind: 'differ',
    detail: `The opening balance plus the rows misses the closing balance by ${amounts}.`,
  };
}
