import { ACCOUNT_ID, decimal, type Account, type Entry, type ItemEvent } from './account.fixture.js';

export type SearchDamage = 'none' | 'row_missing' | 'row_garbled' | 'row_without_id' | 'window_fails';

const stamp = (at: number): string => new Date(at).toISOString().replace('.000Z', '+0000');
const money = (cents: bigint, currency: string) => ({
  currency_code: currency,
  value: decimal(cents, currency),
});
const updatedAt = (entry: Entry): number => entry.changedAt ?? entry.completedAt ?? entry.at;

/** The JSON of Transaction Search and of balances, under one of the readings that the facts allow. */
export class SearchView {
  readonly damage: SearchDamage;
  readonly victim: Entry | undefined;
  readonly pendingInBalance: 'all' | 'debits' | 'none';
  /** The rows of the windows that it was asked for and answered. */
  readonly served = new Set<Entry>();
  private readonly dateOf: (entry: Entry) => number;
  private readonly holdsItsSecond: boolean;
  /** The account is read as it was at this instant. */
  now: number;

  constructor(private readonly account: Account) {
    const { dice, entries } = account;
    this.now = account.now;
    this.dateOf = dice.chance(70) ? updatedAt : ({ at }) => at;
    this.pendingInBalance = dice.pick(['all', 'debits', 'none'] as const);
    this.holdsItsSecond = dice.chance(50);
    this.victim =
      entries.find(({ isUndecided }) => isUndecided) ?? entries.find(({ sort }) => sort === 'payment');
    const damages = ['row_missing', 'row_missing', 'row_garbled', 'row_without_id', 'window_fails'] as const;
    this.damage = this.victim && dice.chance(35) ? dice.pick(damages) : 'none';
  }

  /** Undefined is an error at PayPal. */
  page(from: number, to: number, page: number): object | undefined {
    const listed = this.entries().filter(({ seen }) => from <= this.dateOf(seen) && this.dateOf(seen) <= to);
    if (this.damage === 'window_fails' && listed.some(({ entry }) => entry === this.victim)) return undefined;
    const rows = listed.filter(({ entry }) => entry !== this.victim || this.damage !== 'row_missing');
    for (const { entry } of rows) this.served.add(entry);
    return {
      transaction_details: rows
        .slice((page - 1) * 10, page * 10)
        .map(({ entry, seen }) => this.rowOf(seen, entry === this.victim)),
      account_number: ACCOUNT_ID,
      end_date: stamp(Math.min(to, this.now)),
      last_refreshed_datetime: stamp(this.now),
      total_items: rows.length,
      total_pages: Math.ceil(rows.length / 10),
    };
  }

  balances(asOf: number): object {
    const totals = new Map(this.account.entries.map(({ currency }) => [currency, 10n ** 12n]));
    for (const { seen } of this.entries())
      if (this.countsFrom(seen) < asOf + Number(this.holdsItsSecond))
        totals.set(seen.currency, totals.get(seen.currency) + seen.cents + seen.fee);
    const balances = [...totals].map(([currency, cents]) => ({ total_balance: money(cents, currency) }));
    return { balances, as_of_time: stamp(asOf) };
  }

  /** When the total balance begins to count it. */
  countsFrom(entry: Entry): number {
    if (entry.sort === 'hold' || entry.sort === 'memo') return Infinity;
    if (this.pendingInBalance === 'all' || (this.pendingInBalance === 'debits' && entry.cents < 0n))
      return entry.at;
    return entry.status === 'P' ? Infinity : (entry.completedAt ?? entry.at);
  }

  private entries(): { entry: Entry; seen: Entry }[] {
    const asItWas = (entry: Entry): Entry =>
      updatedAt(entry) <= this.now
        ? entry
        : { ...entry, status: entry.changedAt ? 'S' : 'P', completedAt: undefined, changedAt: undefined };
    return this.account.entries
      .filter(({ at }) => at <= this.now)
      .map((entry) => ({ entry, seen: asItWas(entry) }));
  }

  private rowOf(entry: Entry, isVictim: boolean): object {
    const { id, cents, fee, currency } = entry;
    const damage = isVictim ? this.damage : 'none';
    return {
      transaction_info: {
        transaction_id: damage === 'row_without_id' ? undefined : id,
        transaction_event_code: entry.code,
        transaction_status: entry.status,
        transaction_amount: damage === 'row_garbled' ? { value: '?' } : money(cents, currency),
        fee_amount: fee === 0n ? undefined : money(fee, currency),
        paypal_reference_id: entry.relatedId,
        invoice_id: entry.invoice,
        custom_field: entry.custom,
        transaction_initiation_date: stamp(entry.at),
        transaction_updated_date: stamp(updatedAt(entry)),
      },
      payer_info: { email_address: entry.party },
    };
  }
}

export function webhookBody({ entry, itemId, receiver, status }: ItemEvent): Buffer {
  const { id, cents, currency, at, custom } = entry;
  if (entry.sort === 'refund') {
    const resource = {
      id,
      status: 'COMPLETED',
      invoice_id: entry.invoice,
      amount: money(-cents, currency),
      create_time: new Date(at).toISOString(),
      links: [{ rel: 'up', href: `https://paypal.example/v2/payments/captures/${itemId}` }],
    };
    return Buffer.from(JSON.stringify({ id: `WH-${id}`, event_type: 'PAYMENT.CAPTURE.REFUNDED', resource }));
  }
  const resource = {
    payout_item_id: itemId,
    transaction_id: id,
    transaction_status: status,
    time_processed: new Date(at).toISOString(),
    payout_item: { amount: { value: decimal(-cents, currency), currency }, receiver, sender_item_id: custom },
  };
  const type = `PAYMENT.PAYOUTS-ITEM.${status === 'SUCCESS' ? 'SUCCEEDED' : status}`;
  return Buffer.from(JSON.stringify({ id: `WH-${id}`, event_type: type, resource }));
}
