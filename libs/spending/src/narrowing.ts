import type { FieldError, Limit, TaskRequest, TaskTerms, Terms, TermsInForce, Tier } from '#contracts';
import { centsRoundedUp } from '#money';
import { capErrors, errorIf } from './check-terms.js';
import { windowOf } from './periods.js';
import { PAYPAL_ID } from './rules.js';
import { distinctTiers, implies, tiersOf } from './tiers.js';

const exceeds = (amount: string | undefined, cap: string | undefined): boolean =>
  amount !== undefined && cap !== undefined && centsRoundedUp(amount) > centsRoundedUp(cap);

/** The terms in force for a task: what it states, and its parent's for the rest. */
export function inherit(parent: TermsInForce, task: TaskTerms): TermsInForce {
  const { name, supersedes, nonce, ...inherited } = parent;
  const { payees, payeeGroups, approvals, ...stated } = task;
  const maxTotal = task.maxTotal ?? parent.maxTotal;
  return {
    ...inherited,
    maxPerPayment: exceeds(parent.maxPerPayment, maxTotal) ? maxTotal : parent.maxPerPayment,
    ...stated,
    ...(approvals && { approvals: distinctTiers([...(parent.approvals ?? []), ...approvals]) }),
    payees: payees === undefined ? parent.payees : parent.payees.filter(({ id }) => payees.includes(id)),
    ...(usesDirectory(parent) &&
      (payees ?? payeeGroups) && {
        payeeGroups: payeeGroups ?? [],
        payeeIds: (payees ?? []).filter((id) => !parent.payees.some((payee) => payee.id === id)),
      }),
  };
}

const usesDirectory = ({ payeeGroups = [], payeeIds = [] }: TermsInForce): boolean =>
  payeeGroups.length + payeeIds.length > 0;

export function mayRefund({ payees, captures: only }: TermsInForce, id: string): boolean {
  return (
    PAYPAL_ID.test(id) &&
    (only?.includes(id) ?? true) &&
    payees.some(({ anyCapture, captures }) => anyCapture === true || captures?.includes(id))
  );
}

function tierErrors(parent: Terms, approvals: readonly Tier[] | undefined): FieldError[] {
  const above = tiersOf(parent);
  const message = "must not ask for less than the parent's tiers, which apply anyway";
  return [
    ...errorIf(approvals?.length === 0 && above.length > 0, 'approvals', message),
    ...(approvals ?? []).flatMap((tier, index) =>
      errorIf(
        above.some((each) => implies(each, tier)) && !above.some((each) => implies(tier, each)),
        `approvals[${index}]`,
        message,
      ),
    ),
  ];
}

/** Ancestors' rules apply to a task anyway. Refusing wider terms tells the agent that it would not get them. */
export function narrowingErrors(
  parent: TermsInForce,
  { task: _name, currency, ...task }: TaskRequest,
): FieldError[] {
  const parentPayees = [...parent.payees.map(({ id }) => id), ...(parent.payeeIds ?? [])];
  const widened = [
    ...errorIf(
      currency !== undefined && currency !== parent.currency,
      'currency',
      `must be the parent's, ${parent.currency}`,
    ),
    ...(['maxPerPayment', 'maxTotal', 'approvalAbove'] as const).flatMap((field) =>
      errorIf(
        exceeds(task[field], parent[field]),
        field,
        `must not be more than the parent's ${parent[field]}`,
      ),
    ),
    // Who is in a group changes, so those ids are judged with each payment.
    ...(parent.payeeGroups?.length ? [] : subsetErrors('payees', task.payees, parentPayees)),
    ...subsetErrors('payeeGroups', task.payeeGroups, parent.payeeGroups ?? []),
    ...subsetErrors('captures', task.captures, task.captures?.filter((id) => mayRefund(parent, id)) ?? []),
    ...tierErrors(parent, task.approvals),
    ...subsetErrors('audiences', task.audiences, parent.audiences),
    ...subsetErrors('intents', task.intents, parent.intents),
    ...errorIf(
      Date.parse(task.validFrom ?? '') < Date.parse(parent.validFrom),
      'validFrom',
      `must not be before the parent's ${parent.validFrom}`,
    ),
    ...errorIf(
      Date.parse(task.validUntil ?? '') > Date.parse(parent.validUntil),
      'validUntil',
      `must not be after the parent's ${parent.validUntil}`,
    ),
    ...errorIf(
      parent.requireEvidence === true && task.requireEvidence === false,
      'requireEvidence',
      'cannot be turned off by a task',
    ),
    ...errorIf(
      task.allowMemos === true && parent.allowMemos !== true,
      'allowMemos',
      'cannot be turned on by a task',
    ),
    ...(task.limits ?? []).flatMap((limit, index) =>
      errorIf(
        (parent.limits ?? []).some((above) => isWider(limit, above)),
        `limits[${index}]`,
        "must not allow more than the parent's limit for the same period",
      ),
    ),
  ];
  return widened.length > 0 ? widened : capErrors(inherit(parent, task));
}

function subsetErrors(
  field: string,
  items: readonly string[] = [],
  allowed: readonly string[],
): FieldError[] {
  const index = items.findIndex((item) => !allowed.includes(item));
  return errorIf(index >= 0, `${field}[${index}]`, `must be one of the parent's ${field}`);
}

function isWider(limit: Limit, above: Limit): boolean {
  if (windowOf(limit, undefined, 0).key !== windowOf(above, undefined, 0).key) return false;
  return exceeds(limit.maxAmount, above.maxAmount) || (limit.maxCount ?? 0) > (above.maxCount ?? Infinity);
}
