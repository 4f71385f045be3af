import { actorOf, type Caller, type DomainEvent } from '#contracts';
import { countsFor, describeTier, isSamePerson, needsOneApprover, unmetTiers, type Listing } from '#spending';
import { Problem } from '#service';
import { recordOfListing } from '../decisions/decision-events.js';
import type { OpenHold } from './open-hold.js';

/** Why this person's approval would add nothing. */
export function objectionTo(caller: Caller, { tiers, given }: OpenHold): Problem | undefined {
  const unmet = unmetTiers(tiers, given);
  const needed = `It needs ${unmet.map(describeTier).join(', and ')}.`;
  if (given.some(({ by }) => isSamePerson(by, caller)))
    return Problem.conflict(`You have approved this payment already, and count once. ${needed}`);
  if (!tiers.some((tier) => countsFor(tier, caller)))
    return Problem.forbidden(`You are not in a group that approves this payment. ${needed}`);
  if (!unmet.some((tier) => countsFor(tier, caller)))
    return Problem.conflict(`This payment has enough approvals from your groups. ${needed}`);
  return undefined;
}

/** The last approval repeats the held instruction, so it can only ever be for that exact payment. */
export function approvalEvent(
  { held, tiers, given }: OpenHold,
  caller: Caller,
  note: string | undefined,
  release: {
    deadline: string;
    listing: Listing | undefined;
    nowMs: number;
    feeAllowance: string | undefined;
  },
): DomainEvent {
  const groups = caller.groups?.filter((group) => tiers.some((tier) => tier.groups?.includes(group)));
  const review = { by: actorOf(caller), note, groups: groups?.length ? groups : undefined };
  const { expiresAt, approvalAbove, addedAmount, concerns, tiers: _asHeld, ...reservation } = held.data;
  const all = [...given, review];
  if (unmetTiers(tiers, all).length > 0)
    return {
      type: 'payment.approval-given',
      data: { paymentId: reservation.paymentId, rootId: reservation.rootId, review },
    };
  return {
    type: 'payment.approved',
    data: {
      ...reservation,
      listing: recordOfListing(release.listing, release.nowMs),
      deadline: release.deadline,
      feeAllowance: release.feeAllowance,
      review,
      approvers: tiers.every(needsOneApprover) ? undefined : all.map(({ by }) => by),
    },
  };
}
