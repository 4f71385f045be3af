import type { Breach, TermsInForce } from '#contracts';
import type { NewEvent, Sql } from '#eventing';
import {
  asksAsMuch,
  countedAlsoIn,
  distinctTiers,
  implies,
  isLasting,
  judgeAmended,
  nearlyUsedLimits,
  rootOf,
  ruleInputOf,
  sharedBudgetId,
  snapshotOf,
  strictnessOf,
  tiersAbove,
  tiersPassed,
  type Link,
  type PaymentRow,
  type Resolved,
} from '#spending';
import { readCited } from '../documents/document-rows.js';
import { readProposalText } from '../payments/proposal-texts.js';
import type { StoredState } from '../state/stored-state.js';
import type { OpenHold } from './open-hold.js';

export const NEEDS_PERSON: Breach = {
  rule: 'amount',
  reason: 'needs_approval',
  message: 'Its mandate now needs a person to approve this much, and none has.',
};

/** A hold that stays must also meet the new terms' tiers, and count against their budgets. The state must leave it out. */
export async function judgeHold(
  sql: Sql,
  state: StoredState,
  before: TermsInForce,
  subject: Resolved & { hold: OpenHold },
): Promise<{ breaches: Breach[] } | { row: PaymentRow; events: NewEvent[] }> {
  const [draft, { hold }] = [rootOf(subject.mandate), subject];
  const { row } = hold;
  const { links, context } = ruleInputOf(state, subject, state.nowMs);
  const added = context.budgets?.filter(({ name }) => !row.budget_ids.includes(sharedBudgetId(name))) ?? [];
  const { requireEvidence } = draft.terms;
  const { evidence } = requireEvidence ? await readProposalText(sql, row.id) : {};
  const documents = requireEvidence ? await readCited(sql, hold.held.data.documents) : undefined;
  // Evidence that passed the rule and was erased since is not missing.
  const isErased = row.erased || Boolean(documents?.missing.length) || (!evidence && !documents);
  const hasPassed = isErased && strictnessOf(before.requireEvidence) >= strictnessOf(requireEvidence);
  const [cents, totalCents] = [BigInt(row.cents), BigInt(row.invoice_total ?? row.cents)];
  const breaches = judgeAmended(
    links[0] as Link,
    { ...hold, proposal: { ...hold.proposal, evidence } },
    { ...context, documents, budgets: added, feeAllowance: BigInt(row.fee_cents) },
  ).filter((breach) => isLasting(breach) && !(hasPassed && breach.rule === 'evidence'));
  if (breaches.length > 0) return { breaches };
  if (row.status === 'scheduled' && !row.review && tiersAbove(links, totalCents).length > 0)
    return { breaches: [NEEDS_PERSON] };
  // An approval that is complete stands.
  const newTiers = (row.status === 'held' ? tiersPassed(links, cents, context.nowMs, totalCents) : []).filter(
    (tier) => !hold.tiers.some((each) => implies(each, tier)),
  );
  const data = {
    paymentId: row.id,
    rootId: row.stream,
    mandateId: draft.id,
    tiers: distinctTiers([...hold.tiers, ...newTiers]),
    budgets: added.map((budget) =>
      snapshotOf(budget, context.payAtMs ?? context.nowMs, hold.proposal, row.currency),
    ),
  };
  const asksMore =
    added.length > 0 || newTiers.some((tier) => !hold.tiers.some((each) => asksAsMuch(each, tier)));
  return {
    row: { ...row, ...countedAlsoIn(data.budgets, row) },
    events: asksMore
      ? [{ type: 'payment.hold-amended' as const, data }, ...nearlyUsedLimits(hold.held, data.budgets)].map(
          (event) => ({ ...event, ...hold.place }),
        )
      : [],
  };
}
