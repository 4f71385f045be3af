import type { EventData, Limit, Terms, Tier } from '#contracts';
import { tiersOf, windowOf } from '#spending';
import { centsRoundedUp, isSameAmount, type Cents } from '#money';
import { keyOf, recipientOf } from './bill-keys.js';
import {
  allowanceOf,
  capBreaches,
  capsOf,
  dueMsOf,
  isCurrent,
  isOver,
  scopesOf,
  totalOf,
  type Caps,
  type Reservation,
} from './caps.js';
import type { Decided } from './decided.js';
import { addUse, PeriodMeter, type Use } from './period-meter.js';
import { RecentSums } from './recent-sums.js';

type RootTerms = Pick<
  Terms,
  'currency' | 'payees' | 'payeeGroups' | 'budgets' | 'requireAp2' | 'repeatWindow'
>;

const DAY_MS = 86_400_000;

/** A root mandate with all its amendments, or a task. */
interface Budget {
  readonly parent: Budget | undefined;
  readonly number: number;
  mandateId: string;
  caps: Caps;
  rootTerms?: RootTerms;
  /** For a root: it has had a decision under the current rules. */
  isCurrent?: boolean;
  /** Reserved plus spent. */
  readonly used: Use;
  /** By the key of a limit's window. */
  meters?: Map<string, PeriodMeter>;
  /** By that and a payee, account or capture. */
  scopedMeters?: Map<string, PeriodMeter>;
}

export interface Audited extends Pick<Decided, 'account' | 'root' | 'windowMs' | 'unattended' | 'turn'> {
  /** As phrases. */
  readonly breaches: string[];
  /** Those that the amount passes. */
  readonly tiers: Tier[];
}

const UNCOUNTED = { account: -1, root: -1, windowMs: 0, unattended: '', turn: -1 };

const lengthMsOf = (duration: string): number =>
  /[1-9]/.test(duration) ? (windowOf({ rolling: duration }, undefined, 0).rollingMs ?? 0) : 0;
const chainOf = (budget: Budget | undefined): Budget[] => (budget ? [...chainOf(budget.parent), budget] : []);

/** Keeps every budget again from the records, to check each decision against the caps in force. */
export class Budgets {
  private readonly accounts: { budget: Budget; scoped: readonly PeriodMeter[] }[] = [];
  private readonly byId = new Map<string, Budget>();
  /** By root and recipient: what was allowed without a person. */
  private readonly unattended = new RecentSums();

  register({ mandateId, rootId, terms }: EventData<'mandate.registered'>): void {
    const root = this.byId.get(rootId) ?? this.open(rootId, undefined, terms);
    const { currency, payees, payeeGroups, budgets, requireAp2, repeatWindow } = terms;
    Object.assign(root, {
      mandateId,
      caps: capsOf(terms),
      rootTerms: { currency, payees, payeeGroups, budgets, requireAp2, repeatWindow },
    });
    this.byId.set(mandateId, root);
  }

  openTask({ mandateId, parentId, terms }: EventData<'task.opened'>): void {
    const parent = this.byId.get(parentId);
    if (parent) this.open(mandateId, parent, { ...terms, timeZone: parent.caps.timeZone });
  }

  /** Checks a decision against all that came before it in its stream, and then counts it. */
  reserve(reservation: Reservation, timeMs: number): Audited {
    const { proposal, instruction } = reservation;
    const cents = centsRoundedUp(instruction.amount);
    const chain = chainOf(this.byId.get(proposal.mandateId));
    const [root] = chain;
    const budget = chain.at(-1);
    if (!root || !budget) {
      const breaches = [`names the mandate ${proposal.mandateId}, which no earlier record registers`];
      return { ...UNCOUNTED, breaches, tiers: [] };
    }
    const dueMs = dueMsOf(reservation, timeMs);
    const scoped = new Set<PeriodMeter>();
    // Every meter is kept for later decisions, also one that this decision's rules did not know.
    const usesUnder = (owner: Budget, limit: Limit): Use[] => {
      const meters = scopesOf(limit.per, instruction).map((scope) =>
        advancedMeter(owner, limit, scope, timeMs),
      );
      if (limit.per) for (const meter of meters) scoped.add(meter);
      const window = windowOf(limit, owner.caps.timeZone, dueMs || timeMs);
      const known = isCurrent(reservation) ? meters : meters.slice(0, 1);
      return known.flatMap((meter) => meter.usesIn(window, dueMs > 0));
    };
    const breaches = [
      ...ownBreaches(root, reservation),
      ...chain
        .toReversed()
        .flatMap((each) => capBreaches(each, reservation, (limit) => usesUnder(each, limit))),
      ...this.payeeBreaches(reservation),
    ];
    const inForce = chain.flatMap(({ caps }) => tiersOf(caps));
    const sum = inForce.some(({ within }) => within === undefined)
      ? keyOf(root.number, recipientOf(instruction))
      : '';
    const addedBy = ({ within }: Tier): Cents[] => {
      if (within === undefined)
        return isCurrent(reservation) ? this.unattendedAround(sum, timeMs, dueMs) : [];
      return lengthMsOf(within) > 0
        ? usesUnder(root, { rolling: within, per: 'payee' }).map((use) => use.cents)
        : [];
    };
    const tiers = inForce.filter(
      (tier) =>
        isOver(totalOf(reservation), tier.above) ||
        [0n, ...addedBy(tier)].some((added) => isOver(cents + added, tier.above)),
    );
    const account =
      scoped.size === 0 ? budget.number : this.accounts.push({ budget, scoped: [...scoped] }) - 1;
    const unattended = 'expiresAt' in reservation ? '' : sum;
    root.isCurrent ||= isCurrent(reservation);
    this.use({ account, timeMs, dueMs }, { cents, fees: allowanceOf(reservation), count: 1 });
    if (unattended && dueMs) this.unattended.changeDated(unattended, dueMs, cents);
    return {
      breaches,
      tiers,
      account,
      unattended,
      root: root.number,
      turn: unattended && !dueMs ? this.unattended.add(unattended, timeMs, cents) : -1,
      windowMs: lengthMsOf(root.rootTerms?.repeatWindow ?? 'PT1H'),
    };
  }

  /** Frees a payment, counts it again, or books another fee for it. */
  change(before: Decided, after: Decided): void {
    const feeOf = ({ isCounted, fee }: Decided): Cents => (isCounted ? fee : 0n);
    const count = Number(after.isCounted) - Number(before.isCounted);
    const { dueMs, cents, unattended, turn, isCounted } = after;
    this.use(after, { cents: cents * BigInt(count), fees: feeOf(after) - feeOf(before), count });
    if (count === 0 || !unattended) return;
    if (dueMs) this.unattended.changeDated(unattended, dueMs, cents * BigInt(count));
    else this.unattended.change(unattended, turn, isCounted ? cents : 0n);
  }

  currencyOf(account: number): string | undefined {
    return chainOf(this.accounts[account]?.budget)[0]?.rootTerms?.currency;
  }

  isUnderCurrentRules(mandateId: string): boolean {
    return chainOf(this.byId.get(mandateId))[0]?.isCurrent ?? false;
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

  /** What a recipient gets without a person in the 24 hours before a payment, and in others that hold it. */
  private unattendedAround(sum: string, timeMs: number, dueMs: number): Cents[] {
    const recent = this.unattended.since(sum, timeMs - DAY_MS + 1);
    return [dueMs ? 0n : recent, this.unattended.mostAround(sum, 24, timeMs, dueMs)];
  }

  /** Adds to the account and all above it. */
  private use(
    { account, timeMs, dueMs }: Pick<Decided, 'account' | 'timeMs' | 'dueMs'>,
    difference: Use,
  ): void {
    const change = (meter: PeriodMeter): void =>
      dueMs ? meter.changeDated(dueMs, difference) : meter.change(timeMs, difference);
    const { budget, scoped = [] } = this.accounts[account] ?? {};
    for (const meter of scoped) change(meter);
    for (let each = budget; each; each = each.parent) {
      addUse(each.used, difference);
      for (const meter of each.meters?.values() ?? []) change(meter);
    }
  }

  private open(mandateId: string, parent: Budget | undefined, terms: Caps): Budget {
    const budget = {
      number: this.accounts.length,
      parent,
      mandateId,
      caps: capsOf(terms),
      used: { cents: 0n, fees: 0n, count: 0 },
    };
    this.accounts.push({ budget, scoped: [] });
    this.byId.set(mandateId, budget);
    return budget;
  }
}

/** What is wrong with a decision, whatever has been used. */
function ownBreaches(root: Budget, reservation: Reservation): string[] {
  const { proposal, instruction, budgets = [] } = reservation;
  const breaches: string[] = [];
  if (!isSameAmount(proposal.amount, instruction.amount))
    breaches.push('pays another amount than was proposed');
  if (centsRoundedUp(instruction.amount) <= 0n) breaches.push('pays an amount that is not positive');
  if (allowanceOf(reservation) < 0n) breaches.push('reserves a negative fee');
  if (root.isCurrent && !isCurrent(reservation))
    breaches.push('follows the rules of an earlier release, after a decision under the current ones');
  for (const name of root.rootTerms?.budgets ?? [])
    if (!budgets.some((stated) => stated.name === name))
      breaches.push(`does not count against the shared budget ${JSON.stringify(name)}`);
  return breaches;
}

function advancedMeter(budget: Budget, limit: Limit, scope: string, timeMs: number): PeriodMeter {
  const { key, startMs } = windowOf(limit, budget.caps.timeZone, timeMs);
  const meters = (budget[limit.per ? 'scopedMeters' : 'meters'] ??= new Map<string, PeriodMeter>());
  const meter = meters.get(`${key} ${scope}`) ?? new PeriodMeter();
  meters.set(`${key} ${scope}`, meter);
  meter.advance(startMs, timeMs);
  return meter;
}
