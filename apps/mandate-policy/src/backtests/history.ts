import {
  addTick,
  amountIn,
  BillIndex,
  charge,
  factorsOf,
  feeTaken,
  isWhole,
  marksOf,
  NO_USAGE,
  readInvoiceNumber,
  sharedBudgetId,
  SpendingState,
  type Bill,
  type BillState,
  type Charge,
  type EarlierBill,
  type Factors,
  type MeterEntry,
  type Span,
  type Tick,
  type Usage,
} from '#spending';
import { isFreed, type OutlayEvent, type ProposalFacts, type Verdict } from '#contracts';
import type { Cents } from '#money';

export type Settling = OutlayEvent<
  'payment.rejected' | 'payment.hold-expired' | 'payment.booked' | 'payment.hold-amended'
>;

export interface Reservation {
  readonly id: string;
  readonly proposal: ProposalFacts;
  readonly bill: Bill;
  readonly feeAllowance: Cents | undefined;
  readonly verdict: Verdict;
  readonly atMs: number;
  readonly budgetIds: readonly string[];
  readonly factors: Factors | undefined;
  /** It was judged under the draft, which also chose its budgets. */
  readonly isReplayed: boolean;
}

/** Hundreds of thousands are kept, so the invoice stays text until it is compared, and they share what values they can. */
interface Filed
  extends
    Pick<EarlierBill, 'id' | 'evidenceMark' | 'totalCents' | 'documents' | 'repeats' | 'rootId' | 'agent'>,
    Omit<Charge, Changing> {
  readonly currency: string;
  readonly invoice: string | undefined;
  readonly feeAllowance: Cents;
  readonly isReplayed: boolean;
  budgetIds: Charge['budgetIds'];
  factors: Charge['factors'];
  use: Charge['use'];
  feeCents: Cents;
  state: BillState;
}

type Changing = 'budgetIds' | 'factors' | 'use' | 'feeCents';

/** Stands for those of a shared budget's payments that the draft charges otherwise than was recorded. */
export const changesTo = (budgetId: string): string => `changes/${budgetId}`;

/** One course of events under a mandate: as it was recorded, or as it would have been. */
export class History {
  private readonly state = new SpendingState();
  /** In the order of their decisions: by payee, by recipient, and all of them under the empty string. */
  private readonly byScope = new Map<string, Filed[]>();
  private readonly datedByScope = new Map<string, Filed[]>();
  private readonly open = new Map<string, Filed>();
  private readonly followed = new WeakSet<MeterEntry>();
  private readonly shared = new Map<unknown, unknown>();

  constructor(private readonly bills?: BillIndex<Filed>) {}

  static withBills(): History {
    return new History(new BillIndex(2 ** 20));
  }

  reserve({
    id,
    proposal,
    bill,
    feeAllowance,
    verdict,
    atMs,
    budgetIds,
    factors,
    isReplayed,
  }: Reservation): void {
    const filed: Filed = {
      id,
      evidenceMark: bill.evidenceMark,
      totalCents: bill.totalCents,
      documents: bill.documents,
      repeats: bill.repeats,
      rootId: this.share(bill.rootId),
      agent: this.share(bill.agent),
      payee: this.share(bill.payee),
      recipient: this.share(bill.recipient),
      currency: this.share(proposal.currency),
      budgetIds: this.share(budgetIds),
      factors: this.share(factors),
      invoice: proposal.invoice,
      cents: this.share(bill.cents),
      feeCents: this.share(feeAllowance ?? 0n),
      feeAllowance: this.share(feeAllowance ?? 0n),
      decidedAtMs: atMs,
      payAtMs: bill.payAtMs,
      isUnattended: verdict === 'ALLOW',
      isReplayed,
      use: 'spent',
      state: 'counted',
    };
    const byScope = filed.payAtMs === undefined ? this.byScope : this.datedByScope;
    for (const scope of ['', filed.payee, filed.recipient]) {
      const list = byScope.get(scope);
      if (list) list.splice(firstFrom(list, atMs + 1), 0, filed);
      else byScope.set(scope, [filed]);
    }
    this.count(filed, 1);
    this.bills?.add(filed, marksOf(bill, 'counted'));
    this.open.set(id, filed);
  }

  /** With the meters of those of the spans that are this budget's. */
  usage(budgetId: string, spans: readonly Span[]): Usage {
    const { meters } = this.state;
    this.openBudget(budgetId);
    const own = spans.filter((span) => span.budgetId === budgetId);
    for (const shift of meters.advance(own, () => false)) {
      const { span, fromMs, toMs } = shift;
      const moved = decidedIn(this.byScope, span, fromMs, toMs);
      const amounts = moved.flatMap((filed) => amountIn(span, filed) ?? []);
      const cents = amounts.reduce((sum, each) => sum + each, 0n);
      // No answer of a backtest says when a limit resets, so any bound will do for the oldest.
      meters.shift(shift, { cents, count: amounts.length, oldestMs: span.startMs }, 0);
    }
    for (const span of own) if (span.later ?? this.datedByScope.size > 0) this.follow(span);
    return this.state.usage(budgetId, spans);
  }

  /** A timeline is made once, and from then on every charge adds to it. It is whole, so it serves any later date. */
  private follow(span: Span): void {
    const entry = this.state.meters.find(span) as MeterEntry;
    const ticksOf = (byScope: ReadonlyMap<string, Filed[]>, fromMs: number): Tick[] => {
      const ticks: Tick[] = [];
      for (const filed of decidedIn(byScope, span, fromMs, Infinity)) {
        const cents = amountIn(span, filed);
        if (cents !== undefined)
          addTick(ticks, { atMs: filed.payAtMs ?? filed.decidedAtMs, cents, count: 1 });
      }
      return ticks;
    };
    if (!this.followed.has(entry)) {
      const [leaving, leavingUntilMs] = span.rollingMs
        ? [ticksOf(this.byScope, span.startMs), Infinity]
        : [[], 0];
      entry.timeline = { dated: ticksOf(this.datedByScope, 0), leaving, leavingUntilMs };
      this.followed.add(entry);
    }
    // The meter has let go of these.
    const { leaving = [] } = entry.timeline ?? {};
    while ((leaving[0]?.atMs ?? Infinity) < span.startMs) leaving.shift();
  }

  /** A payment that nothing will ever be recorded for counts as paid. */
  close(id: string): void {
    this.open.delete(id);
  }

  /** Those that may resemble the bill, and any with these ids. */
  near(bill: Bill, ids: readonly string[]): EarlierBill[] {
    const found = new Set([
      ...(this.bills?.near(bill) ?? []),
      ...ids.flatMap((id) => this.bills?.get(id) ?? []),
    ]);
    return [...found].map((filed) => ({ ...filed, invoice: readInvoiceNumber(filed.invoice) }));
  }

  /** PayPal's outcome is taken as it was. A person's answer is taken only where a person would still have been asked. */
  settle(event: Settling): void {
    const { type, data } = event;
    const filed = this.open.get(data.paymentId);
    if (!filed) return;
    this.count(filed, -1);
    if (type === 'payment.hold-amended') {
      const added = data.budgets.map(({ name }) => sharedBudgetId(name));
      if (!filed.isReplayed) {
        filed.budgetIds = this.share([...filed.budgetIds, ...added]);
        filed.factors = this.share({ ...filed.factors, ...factorsOf(data.budgets) });
      }
    } else if (type === 'payment.booked') {
      const { status, fee } = data.outcome;
      filed.feeCents = feeTaken(filed.feeAllowance, fee, filed.currency, status === 'paid');
      filed.state = isFreed(status) ? 'freed' : 'counted';
      if (status === 'paid') this.close(data.paymentId);
    } else {
      if (!filed.isUnattended || ('wasScheduled' in data && data.wasScheduled))
        filed.state = isByPerson(event) ? 'rejected' : 'freed';
      this.close(data.paymentId);
    }
    filed.use = filed.state === 'counted' ? 'spent' : 'none';
    this.count(filed, 1);
  }

  private count(filed: Filed, sign: 1 | -1): void {
    for (const id of filed.budgetIds) this.openBudget(id);
    charge(this.state, filed, sign);
  }

  /** Its cap is that of the terms which judge. */
  private openBudget(id: string): void {
    if (!this.state.budgets.has(id)) this.state.budgets.set(id, { ...NO_USAGE, id, cap: 0n });
  }

  private share<Value>(value: Value): Value {
    const key = typeof value === 'object' ? JSON.stringify(value) : value;
    if (!this.shared.has(key)) this.shared.set(key, value);
    return this.shared.get(key) as Value;
  }
}

function decidedIn(byScope: ReadonlyMap<string, Filed[]>, span: Span, fromMs: number, toMs: number): Filed[] {
  const lists = (isWhole(span) ? [''] : [span.payee, span.recipient]).map((scope) =>
    scope === undefined ? [] : (byScope.get(scope) ?? []),
  );
  return [...new Set(lists.flatMap((list) => list.slice(firstFrom(list, fromMs), firstFrom(list, toMs))))];
}

/** The place of the first that was decided at this time or later. */
function firstFrom(list: readonly Filed[], ms: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((list[middle] as Filed).decidedAtMs < ms) low = middle + 1;
    else high = middle;
  }
  return low;
}

const isByPerson = ({ type, data }: Settling): boolean =>
  type === 'payment.rejected' && !data.breaches?.length && data.review.by.role !== 'agent';
