// These deny nothing. `judge` holds a payment that passes a tier, once no rule denies it.
import { describeTier, lengthOf } from '#words';
import { durationMsOf } from '../periods.js';
import { distinctTiers, implies, tiersOf } from '../tiers.js';
import type { Term } from './term.js';
import { amountErrors, durationErrors, errorIf, raisedErrors } from './values.js';

const ASKS_FOR_LESS = "must not ask for less than the parent's tiers, which apply anyway";

export const approvalAbove = {
  check: (terms) => amountErrors(terms.approvalAbove, 'approvalAbove', terms.currency, 0n),
  narrow: (parent, task) => raisedErrors('approvalAbove', task.approvalAbove, parent.approvalAbove),
  words: null,
} satisfies Term;

export const approvals = {
  check: ({ approvals = [], currency }) =>
    approvals.flatMap(({ above, within }, index) => [
      ...amountErrors(above, `approvals[${index}].above`, currency, 0n),
      ...durationErrors(within, `approvals[${index}].within`, durationMsOf),
    ]),
  narrow(parent, { approvals }) {
    const above = tiersOf(parent);
    return [
      ...errorIf(approvals?.length === 0 && above.length > 0, 'approvals', ASKS_FOR_LESS),
      ...(approvals ?? []).flatMap((tier, index) =>
        errorIf(
          above.some((each) => implies(each, tier)) && !above.some((each) => implies(tier, each)),
          `approvals[${index}]`,
          ASKS_FOR_LESS,
        ),
      ),
    ];
  },
  inherit: (parent, { approvals }) =>
    approvals ? distinctTiers([...(parent.approvals ?? []), ...approvals]) : parent.approvals,
  words: [
    'Approval',
    (terms) =>
      tiersOf(terms)
        .map((tier) => describeTier(tier, terms.currency))
        .join('\n') || 'Never needed',
  ],
} satisfies Term;

export const holdFor = {
  check: (terms) => durationErrors(terms.holdFor, 'holdFor'),
  words: ['A hold waits', ({ holdFor }) => holdFor && lengthOf(holdFor)],
} satisfies Term;
