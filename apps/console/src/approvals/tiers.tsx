import type { ReactNode } from 'react';
import type { Approvals, Caller, Payment } from '#contracts';
import { describeTier, peopleFrom, tiersOfAmount } from '#words';
import { Badge, Quoted } from '../ui/marks.js';

type Tier = Approvals['tiers'][number];

const countsFor = ({ groups }: Tier, caller: Caller): boolean =>
  groups?.some((group) => caller.groups?.includes(group)) ?? true;

/** Who must still approve, in words. With a caller, once they have. Empty if nobody must. */
export function stillNeeded(approvals: Approvals | undefined, after?: Caller): string {
  const open = (approvals?.tiers ?? [])
    .map((tier) => ({
      ...tier,
      left: tier.count - tier.given - Number(after !== undefined && countsFor(tier, after)),
    }))
    .filter(({ left }) => left > 0);
  // One person counts for every tier that they qualify for, so a tier that another one meets is not named.
  const isMetBy = (tier: (typeof open)[number], other: (typeof open)[number]): boolean =>
    other.left >= tier.left &&
    (!tier.groups || (other.groups?.every((group) => tier.groups?.includes(group)) ?? false));
  const named = open.filter(
    (tier, nth) => !open.some((other, mth) => isMetBy(tier, other) && (mth < nth || !isMetBy(other, tier))),
  );
  const [anyone, grouped] = [named.find(({ groups }) => !groups), named.filter(({ groups }) => groups)];
  const fromGroups = grouped.map(({ left, groups }) => peopleFrom(left, groups)).join(', and ');
  return anyone
    ? `${peopleFrom(anyone.left, undefined)}${fromGroups && `, among them ${fromGroups}`}`
    : fromGroups;
}

export function Tiers({ of: { approvals, concerns, currency } }: { of: Payment }): ReactNode {
  const tiers = approvals?.tiers ?? [];
  const ofAmount = tiersOfAmount({ tiers, concerns });
  return (
    <ul className="stack close" aria-label="Approval tiers">
      {tiers.map((tier, nth) => (
        <li key={nth}>
          <Badge
            tone={tier.given >= tier.count ? 'good' : 'waiting'}
            text={`${Math.min(tier.given, tier.count)} of ${tier.count}`}
          />{' '}
          <Quoted text={ofAmount.includes(tier) ? describeTier(tier, currency) : 'Any approver'} />
        </li>
      ))}
    </ul>
  );
}
