import type { FieldError, Limit, TaskRequest, TaskTerms, Terms } from '#contracts';
import { centsRoundedUp } from '#money';
import { capErrors, errorIf } from './check-terms.js';
import { windowOf } from './periods.js';

const exceeds = (amount: string | undefined, cap: string | undefined): boolean =>
  amount !== undefined && cap !== undefined && centsRoundedUp(amount) > centsRoundedUp(cap);

/** The terms in force for a task: what it states, and its parent's for the rest. */
export function inherit(parent: Terms, task: TaskTerms): Terms {
  const { supersedes, nonce, ...inherited } = parent;
  const { payees, ...stated } = task;
  const maxTotal = task.maxTotal ?? parent.maxTotal;
  return {
    ...inherited,
    maxPerPayment: exceeds(parent.maxPerPayment, maxTotal) ? maxTotal : parent.maxPerPayment,
    ...stated,
    payees: payees === undefined ? parent.payees : parent.payees.filter(({ id }) => payees.includes(id)),
  };
}

/** Ancestors' rules apply to a task anyway. Refusing wider terms tells the agent that it would not get them. */
export function narrowingErrors(
  parent: Terms,
  { task: _name, currency, ...task }: TaskRequest,
): FieldError[] {
  const parentPayees = parent.payees.map(({ id }) => id);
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
    ...subsetErrors('payees', task.payees, parentPayees),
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
