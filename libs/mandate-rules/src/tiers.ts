import type { Actor, Limit, Terms, Tier } from '#contracts';
import { toCents, type Cents } from '#money';
import { rollingMsOf, windowOf } from './periods.js';
import type { Link } from './rules.js';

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

const withinMsOf = ({ within }: Tier): number => rollingMsOf(within ?? '') ?? 0;

/** Whether those who meet one tier meet the other too. */
export function asksAsMuch(tier: Tier, other: Tier): boolean {
  const { groups } = other;
  return (
    tier.count >= other.count && (!groups || tier.groups?.every((group) => groups.includes(group)) === true)
  );
}

/** Whether a payment that passes `other` always passes `tier` too, and needs at least the same people for it. */
export function implies(tier: Tier, other: Tier): boolean {
  return (
    toCents(tier.above) <= toCents(other.above) &&
    withinMsOf(tier) >= withinMsOf(other) &&
    asksAsMuch(tier, other)
  );
}

export function distinctTiers(tiers: readonly Tier[]): Tier[] {
  return tiers.filter(
    (tier, index) => tiers.findIndex((each) => implies(each, tier) && implies(tier, each)) === index,
  );
}

/** `within` counts the payee's payments under the root mandate, as this limit would. */
export const limitOfTier = ({ within }: Tier): Limit[] =>
  within === undefined ? [] : [{ rolling: within, per: 'payee' }];

/** Lowest first. The root's usage must hold the meters of `limitOfTier`. */
export function tiersPassed(chain: readonly Link[], cents: Cents, nowMs: number): Tier[] {
  const earlier = (tier: Tier): Cents => {
    const [limit] = limitOfTier(tier);
    if (!limit) return 0n;
    const meter = chain[0]?.usage.meters[windowOf(limit, undefined, nowMs).key];
    if (!meter) throw new RangeError(`There is no meter for the tier within ${tier.within}`);
    return meter.cents;
  };
  const passed = chain
    .flatMap(({ terms }) => tiersOf(terms))
    .filter((tier) => cents + earlier(tier) > toCents(tier.above));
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
