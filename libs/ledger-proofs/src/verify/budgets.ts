import type { EventData, Limit, TaskTerms, Terms, Tier } from '#contracts';
import { describePeriod, limitOfTier, scopeOf, tiersOf, windowOf } from '#mandate-rules';
import { centsRoundedUp, formatAmount, isSameAmount, type Cents } from '#money';
import { isPast, PeriodMeter } from './period-meter.js';

export type Reservation = EventData<'payment.held' | 'payment.approved'>;
type Caps = Pick<
  TaskTerms,
  'maxPerPayment' | 'maxTotal' | 'limits' | 'approvalAbove' | 'approvals' | 'captures'
> &
  Pick<Terms, 'timeZone'>;
type RootTerms = Pick<Terms, 'currency' | 'payees' | 'payeeGroups' | 'budgets' | 'requireAp2'>;

/** A root mandate with all its amendments, or a task. */
interface Budget {
  readonly parent: Budget | undefined;
  readonly number: number;
  mandateId: string;
  caps: Caps;
  rootTerms?: RootTerms;
  /** Reserved plus spent. */
  used: Cents;
  /** By the key of a limit's window. */
  meters?: Map<string, PeriodMeter>;
  /** By that and a payee or capture. */
  scopedMeters?: Map<string, PeriodMeter>;
}

export interface Audited {
  /** As phrases. */
  readonly breaches: string[];
  /** Those that the amount passes. */
  readonly tiers: Tier[];
  /** For `use`. It stands for the payment's budgets and meters. */
  readonly account: number;
}

const isOver = (amount: Cents, cap: string | undefined): boolean =>
  cap !== undefined && amount > centsRoundedUp(cap);
const chainOf = (budget: Budget | undefined): Budget[] => (budget ? [...chainOf(budget.parent), budget] : []);

/** Keeps every budget again from the records, to check each decision against the caps in force. */
export class Budgets {
  private readonly accounts: { budget: Budget; scoped: readonly PeriodMeter[] }[] = [];
  private readonly byId = new Map<string, Budget>();

  register({ mandateId, rootId, terms }: EventData<'mandate.registered'>): void {
    const root = this.byId.get(rootId) ?? this.open(rootId, undefined, terms);
    const { currency, payees, payeeGroups, budgets, requireAp2 } = terms;
    Object.assign(root, {
      mandateId,
      caps: capsOf(terms),
      rootTerms: { currency, payees, payeeGroups, budgets, requireAp2 },
    });
    this.byId.set(mandateId, root);
  }

  openTask({ mandateId, parentId, terms }: EventData<'task.opened'>): void {
    const parent = this.byId.get(parentId);
    if (parent) this.open(mandateId, parent, { ...terms, timeZone: parent.caps.timeZone });
  }

  /** Adds to, or with a negative amount frees, the account and all above it. */
  use(account: number, cents: Cents, decidedAtMs: number): void {
    const { budget, scoped = [] } = this.accounts[account] ?? {};
    for (const meter of scoped) meter.change(decidedAtMs, cents);
    for (let each = budget; each; each = each.parent) {
      each.used += cents;
      for (const meter of each.meters?.values() ?? []) meter.change(decidedAtMs, cents);
    }
  }

  /** Call it before `use`. */
  audit(reservation: Reservation, timeMs: number): Audited {
    const { proposal, instruction } = reservation;
    const cents = centsRoundedUp(instruction.amount);
    const chain = chainOf(this.byId.get(proposal.mandateId));
    const [root] = chain;
    const budget = chain.at(-1);
    if (!root || !budget)
      return {
        breaches: [`names the mandate ${proposal.mandateId}, which no earlier record registers`],
        tiers: [],
        account: -1,
      };
    const scoped = new Set<PeriodMeter>();
    const meterOf = (owner: Budget, limit: Limit): PeriodMeter | undefined => {
      const meter = advancedMeter(owner, limit, reservation, timeMs);
      if (meter && limit.per) scoped.add(meter);
      return meter;
    };
    const breaches: string[] = [];
    if (!isSameAmount(proposal.amount, instruction.amount))
      breaches.push('pays another amount than was proposed');
    if (cents <= 0n) breaches.push('pays an amount that is not positive');
    for (const each of chain.toReversed())
      breaches.push(...capBreaches(each, reservation, (limit) => meterOf(each, limit)));
    breaches.push(...this.payeeBreaches(reservation));
    for (const name of root.rootTerms?.budgets ?? [])
      if (!reservation.budgets?.some((stated) => stated.name === name))
        breaches.push(`does not count against the shared budget ${JSON.stringify(name)}`);
    const tiers = chain
      .flatMap(({ caps }) => tiersOf(caps))
      .filter((tier) =>
        isOver(
          limitOfTier(tier).reduce((sum, limit) => sum + (meterOf(root, limit)?.cents ?? 0n), cents),
          tier.above,
        ),
      );
    return {
      breaches,
      tiers,
      account: scoped.size === 0 ? budget.number : this.accounts.push({ budget, scoped: [...scoped] }) - 1,
    };
  }

  /** By the terms in force, which for a hold's approval may be later ones. The directory's part is `DirectoryAudit`'s. */
  payeeBreaches({ proposal, instruction, listing }: Reservation): string[] {
    const terms = this.rootTermsOf(proposal.mandateId);
    if (!terms) return [];
    const own = terms.payees.find(({ id }) => id === instruction.payeeId);
    const isAllowed = own
      ? own.rail === instruction.rail && own.account === instruction.account
      : listing?.status === 'approved' && listing.groups.some((group) => terms.payeeGroups?.includes(group));
    return [
      ...(terms.currency === instruction.currency ? [] : [`pays in another currency than ${terms.currency}`]),
      ...(isAllowed ? [] : ['pays an account that the mandate does not list']),
    ];
  }

  listsItself(mandateId: string, payeeId: string): boolean {
    return this.rootTermsOf(mandateId)?.payees.some(({ id }) => id === payeeId) ?? false;
  }

  /** The tiers in force that an amount passes by itself. */
  tiersAbove(mandateId: string, amount: string): Tier[] {
    const tiers = chainOf(this.byId.get(mandateId)).flatMap(({ caps }) => tiersOf(caps));
    return tiers.filter(({ above }) => isOver(centsRoundedUp(amount), above));
  }

  rootTermsOf(mandateId: string): RootTerms | undefined {
    return chainOf(this.byId.get(mandateId))[0]?.rootTerms;
  }

  private open(mandateId: string, parent: Budget | undefined, terms: Caps): Budget {
    const budget = { number: this.accounts.length, parent, mandateId, caps: capsOf(terms), used: 0n };
    this.accounts.push({ budget, scoped: [] });
    this.byId.set(mandateId, budget);
    return budget;
  }
}

function capsOf({
  maxPerPayment,
  maxTotal,
  limits,
  timeZone,
  approvalAbove,
  approvals,
  captures,
}: Caps): Caps {
  return { maxPerPayment, maxTotal, limits, timeZone, approvalAbove, approvals, captures };
}

/** Undefined for a limit per capture, where the payment is no refund. */
function advancedMeter(
  budget: Budget,
  limit: Limit,
  { instruction }: Reservation,
  timeMs: number,
): PeriodMeter | undefined {
  const scope = limit.per
    ? scopeOf(limit.per, { payee: instruction.payeeId, captureId: instruction.captureId })
    : '';
  if (scope === undefined) return undefined;
  const { key, startMs } = windowOf(limit, budget.caps.timeZone, timeMs);
  const meters = (budget[limit.per ? 'scopedMeters' : 'meters'] ??= new Map<string, PeriodMeter>());
  const meter = meters.get(`${key} ${scope}`) ?? new PeriodMeter();
  meters.set(`${key} ${scope}`, meter);
  meter.advance(startMs, timeMs);
  return meter;
}

/** The recount misses payments from before an amendment added a limit, so the stated usage is checked as well. */
function capBreaches(
  { mandateId, caps, used }: Budget,
  { instruction, standings }: Reservation,
  meterOf: (limit: Limit) => PeriodMeter | undefined,
): string[] {
  const cents = centsRoundedUp(instruction.amount);
  const breaches: string[] = [];
  if (isOver(cents, caps.maxPerPayment))
    breaches.push(`passes the cap of ${caps.maxPerPayment} per payment of ${mandateId}`);
  if (isOver(used + cents, caps.maxTotal))
    breaches.push(
      `takes ${mandateId} to ${formatAmount(used + cents, instruction.currency)}, past its total of ${caps.maxTotal}`,
    );
  if (instruction.captureId !== undefined && caps.captures?.includes(instruction.captureId) === false)
    breaches.push(`refunds a capture that ${mandateId} does not list`);
  const statedUsage = standings.find((standing) => standing.mandateId === mandateId)?.limitUsage;
  for (const limit of caps.limits ?? []) {
    const meter = meterOf(limit);
    const stated = statedUsage?.find(
      ({ period, rolling, per }) => period === limit.period && rolling === limit.rolling && per === limit.per,
    );
    const counts = meter
      ? [meter, { cents: centsRoundedUp(stated?.usedAmount ?? '0'), count: stated?.usedCount ?? 0 }]
      : [];
    if (counts.some((each) => isPast(limit, each, cents)))
      breaches.push(`passes the limit ${describePeriod(limit)} of ${mandateId}`);
  }
  return breaches;
}
