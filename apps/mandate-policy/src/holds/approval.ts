import { actorOf, type Caller, type DomainEvent, type EventData, type Tier } from '#contracts';
import {
  countsFor,
  describeTiers,
  isSamePerson,
  needsOneApprover,
  unmetTiers,
  type GivenApproval,
  type Listing,
} from '#spending';
import { Problem } from '#service';
import { recordOfListing } from '../decisions/decision-events.js';
import type { OpenHold } from './open-hold.js';

/** Why this person's approval would add nothing. */
export function objectionTo(
  caller: Caller,
  { tiers, given }: Pick<OpenHold, 'tiers' | 'given'>,
  what = 'payment',
): Problem | undefined {
  const unmet = unmetTiers(tiers, given);
  const needed = `It needs ${describeTiers(unmet)}.`;
  if (given.some(({ by }) => isSamePerson(by, caller)))
    return Problem.conflict(`You have approved this ${what} already, and count once. ${needed}`);
  if (!tiers.some((tier) => countsFor(tier, caller)))
    return Problem.forbidden(`You are not in a group that approves this ${what}. ${needed}`);
  if (!unmet.some((tier) => countsFor(tier, caller)))
    return Problem.conflict(`This ${what} has enough approvals from your groups. ${needed}`);
  return undefined;
}

/** Only the groups that the tiers name go on the record. */
export function reviewBy(
  caller: Caller,
  note: string | undefined,
  tiers: readonly Tier[],
): Omit<GivenApproval, 'at'> {
  const groups = caller.groups?.filter((group) => tiers.some((tier) => tier.groups?.includes(group)));
  return { by: actorOf(caller), note, groups: groups?.length ? groups : undefined };
}

/** An approval or a release repeats the decision, so it can only ever be for that exact payment. */
export function reservationOf({ held }: OpenHold): EventData<'payment.scheduled'> {
  if (held.type === 'payment.scheduled') return held.data;
  const { expiresAt, approvalAbove, addedAmount, concerns, tiers, ...reservation } = held.data;
  return reservation;
}

export function approvalEvent(
  hold: OpenHold,
  caller: Caller,
  note: string | undefined,
  release: {
    deadline: string;
    listing: Listing | undefined;
    nowMs: number;
    feeAllowance: string | undefined;
  },
): DomainEvent {
  const { tiers, given } = hold;
  const [review, reservation] = [reviewBy(caller, note, tiers), reservationOf(hold)];
  const all = [...given, review];
  if (unmetTiers(tiers, all).length > 0)
    return {
      type: 'payment.approval-given',
      data: { paymentId: reservation.paymentId, rootId: reservation.rootId, review },
    };
  const data = {
    ...reservation,
    listing: recordOfListing(release.listing, release.nowMs),
    feeAllowance: release.feeAllowance,
    review,
    approvers: tiers.every(needsOneApprover) ? undefined : all.map(({ by }) => by),
  };
  return reservation.payAt
    ? { type: 'payment.scheduled', data }
    : { type: 'payment.approved', data: { ...data, deadline: release.deadline } };
}
