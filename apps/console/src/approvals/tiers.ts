import type { Approvals, Caller } from '#contracts';

type Tier = Approvals['tiers'][number];

const countsFor = ({ groups }: Tier, caller: Caller): boolean =>
  groups?.some((group) => caller.groups?.includes(group)) ?? true;

/** Who must still approve, in words. With a caller, once they have. Empty if nobody must. */
export function stillNeeded(approvals: Approvals | undefined, after?: Caller): string {
  return (approvals?.tiers ?? [])
    .map((tier) => ({
      ...tier,
      left: tier.count - tier.given - Number(after !== undefined && countsFor(tier, after)),
    }))
    .filter(({ left }) => left > 0)
    .map(
      ({ left, groups }) =>
        `${left} ${left === 1 ? 'person' : 'people'}${groups ? ` from ${groups.join(' or ')}` : ''}`,
    )
    .join(', and ');
}
