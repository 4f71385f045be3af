import type { Actor, Terms, Tier } from '#contracts';
import { toCents, type Cents } from '#money';
import type { Link } from './context.js';
import { durationMsOf, type Window } from './periods.js';

export interface Approval {
  readonly by: Actor;
  readonly groups?: readonly string[] | undefined;
}

/** `approvalAbove` is one tier of one. */
export function tiersOf({
  approvals = [],
  approvalAbove,
}: Pick<Terms, 'approvals' | 'approvalAbove'>): Tier[] {
  return approvalAbove === undefined ? approvals : [{ above: approvalAbove, count: 1 }, ...approvals];
}

const DAY_MS = 86_400_000;
const withinMsOf = ({ within }: Tier): number =>
  within === undefined ? DAY_MS : (durationMsOf(within) ?? 0);

/** Whether `tier` adds to an amount all that `other` does. One without `within` leaves out what people approved. */
const addsAsMuch = (tier: Tier, other: Tier): boolean =>
  withinMsOf(tier) >= withinMsOf(other) &&
  (tier.within !== undefined || other.within === undefined || withinMsOf(other) === 0);

/** Whether those who meet one tier meet the other too. */
export function asksAsMuch(tier: Tier, other: Tier): boolean {
  const { groups } = other;
  return (
    tier.count >= other.count && (!groups || tier.groups?.every((group) => groups.includes(group)) === true)
  );
}

/** Whether a payment that passes `other` always passes `tier` too, and needs at least the same people for it. */
export function implies(tier: Tier, other: Tier): boolean {
  return toCents(tier.above) <= toCents(other.above) && addsAsMuch(tier, other) && asksAsMuch(tier, other);
}

export function distinctTiers(tiers: readonly Tier[]): Tier[] {
  return tiers.filter(
    (tier, index) => tiers.findIndex((each) => implies(each, tier) && implies(tier, each)) === index,
  );
}

/** The key of the meter of what a recipient was allowed without a person. */
export const UNATTENDED = 'unattended';

/** The spans whose payments to the payee, under the root mandate, these tiers add to an amount. Fees are left out. */
export function windowsOfTiers(tiers: readonly Tier[], nowMs: number): Window[] {
  return tiers.flatMap((tier) => {
    const rollingMs = withinMsOf(tier);
    const key = tier.within === undefined ? UNATTENDED : `within ${rollingMs}`;
    return rollingMs === 0 ? [] : [{ key, startMs: nowMs - rollingMs + 1, rollingMs }];
  });
}

/** The root's usage must hold the meters of `windowsOfTiers`. */
export function addedBy(tier: Tier, [root]: readonly Link[], nowMs: number): Cents {
  const [window] = windowsOfTiers([tier], nowMs);
  if (!window) return 0n;
  const meter = root?.usage.meters[window.key];
  if (!meter) throw new RangeError(`There is no meter for the tier above ${tier.above}`);
  return meter.cents;
}

/** Lowest first. An instalment also passes those that its invoice's total does. */
export function tiersPassed(chain: readonly Link[], cents: Cents, nowMs: number, totalCents = 0n): Tier[] {
  const passed = chain
    .flatMap(({ terms }) => tiersOf(terms))
    .filter(
      (tier) => totalCents > toCents(tier.above) || cents + addedBy(tier, chain, nowMs) > toCents(tier.above),
    );
  return distinctTiers(passed).sort((a, b) => Number(toCents(a.above) - toCents(b.above)));
}

export const needsOneApprover = ({ count, groups, within }: Tier): boolean =>
  count === 1 && !groups && !within;

export const countsFor = ({ groups: wanted }: Tier, { groups = [] }: Pick<Approval, 'groups'>): boolean =>
  wanted?.some((group) => groups.includes(group)) ?? true;

/** The approvals must be by different people. One person counts for every tier whose groups they are in. */
export const givenFor = (tier: Tier, approvals: readonly Pick<Approval, 'groups'>[]): number =>
  approvals.filter((approval) => countsFor(tier, approval)).length;

export const unmetTiers = (tiers: readonly Tier[], approvals: readonly Approval[]): Tier[] =>
  tiers.filter((tier) => givenFor(tier, approvals) < tier.count);

/** How many people it takes in all, if each who is still to come is in one group only. */
export function peopleRequired(tiers: readonly Tier[], approvals: readonly Approval[]): number {
  const people: Pick<Approval, 'groups'>[] = [...approvals];
  const breadth = ({ groups }: Tier): number => groups?.length ?? Number.MAX_SAFE_INTEGER;
  for (const tier of tiers.toSorted((a, b) => breadth(a) - breadth(b)))
    while (givenFor(tier, people) < tier.count) people.push({ groups: tier.groups?.slice(0, 1) });
  return people.length;
}

export function describeTier({ count, groups }: Pick<Tier, 'count' | 'groups'>): string {
  return `${count === 1 ? 'one person' : `${count} people`}${groups ? ` from ${groups.join(' or ')}` : ''}`;
}

/** Leaves out each that another implies. Of those that ask the same, the first stays. */
export const describeTiers = (tiers: readonly Tier[]): string =>
  tiers
    .filter(
      (tier, at) =>
        !tiers.some((other, nth) => asksAsMuch(other, tier) && (nth < at || !asksAsMuch(tier, other))),
    )
    .map(describeTier)
    .join(', and ');
