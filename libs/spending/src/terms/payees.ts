import type { FieldError, Payee, TaskTerms, TermsInForce } from '#contracts';
import { quoted, type Listing, type RuleBreach, type RuleCheck } from '../context.js';
import type { Term } from './term.js';
import { errorIf, listOf, subsetErrors } from './values.js';

const PAYPAL_ID = /^[A-Za-z0-9-]{1,64}$/;
const ACCOUNT = /^([^\s@\p{C}]+@[^\s@\p{C}]+\.[^\s@\p{C}]+|[A-Z0-9]{13})$/u;

export const accountErrors = (account: string | undefined, field: string): FieldError[] =>
  errorIf(!ACCOUNT.test(account ?? ''), field, 'must be an e-mail address or a 13-character PayPal id');

function payeeErrors({ rail, account, captures, anyCapture }: Payee, field: string): FieldError[] {
  if (rail === 'refund')
    return [
      ...errorIf(
        (captures !== undefined) === (anyCapture === true),
        field,
        'must have either captures or anyCapture: true',
      ),
      ...errorIf(
        captures?.some((id) => !PAYPAL_ID.test(id)) === true,
        `${field}.captures`,
        'must hold PayPal capture ids',
      ),
    ];
  return [
    ...accountErrors(account, `${field}.account`),
    ...errorIf(
      captures !== undefined || anyCapture !== undefined,
      field,
      'may name captures only on the refund rail',
    ),
  ];
}

/** The terms' own list comes before the directory. */
export function payeeIn(
  terms: TermsInForce,
  id: string | undefined,
  listing?: Listing,
): Payee | Listing | undefined {
  const own = terms.payees.find((payee) => payee.id === id);
  if (own || !listing) return own;
  const isAllowed =
    terms.payeeIds?.includes(listing.id) ||
    listing.groups.some((group) => terms.payeeGroups?.includes(group));
  return isAllowed ? listing : undefined;
}

export const mayRefund = (terms: TermsInForce, id: string, payees = terms.payees): boolean =>
  PAYPAL_ID.test(id) &&
  (terms.captures?.includes(id) ?? true) &&
  payees.some(({ anyCapture, captures }) => anyCapture === true || captures?.includes(id));

const UNPAYABLE = {
  pending: 'waits for a person to approve it. Pay it once it is approved.',
  suspended: 'is suspended. Do not pay it; ask a person why.',
};

const notListed = (message: string): RuleBreach[] => [{ reason: 'not_listed', message }];

const judgePayee: RuleCheck = ({ terms }, { payee: id, captureId }, { listing, account, run }) => {
  const listed = payeeIn(terms, id, listing);
  if (!listed) {
    const who = id === undefined ? 'whom this would pay' : `the payee ${quoted(id)}`;
    return notListed(`The mandate does not list ${who}. Pay only the payees it lists.`);
  }
  const status = account?.isSuspended ? 'suspended' : 'status' in listed ? listed.status : 'approved';
  if (status !== 'approved')
    return [{ reason: status, message: `The payee ${quoted(id)} ${UNPAYABLE[status]}` }];
  if (run && listed.rail === 'order')
    return notListed(
      `The payee ${quoted(id)} is paid by order, which needs a payer. Propose it outside a run.`,
    );
  if (listed.rail !== 'refund')
    return captureId === undefined
      ? []
      : notListed(`The payee ${quoted(id)} is not listed for refunds. Leave out captureId.`);
  if (captureId === undefined)
    return notListed(
      `The payee ${quoted(id)} is for refunds, and captureId is missing. Give the id of the capture to refund.`,
    );
  if (mayRefund(terms, captureId, [listed])) return [];
  return notListed(`The mandate does not list the capture ${quoted(captureId)}. Give a listed captureId.`);
};

export function destinationOf({ rail, account, anyCapture, captures = [] }: Payee): string {
  if (rail !== 'refund') return account ?? '';
  const payer = anyCapture ? 'The payer of any capture' : `The payers of ${captures.join(', ')}`;
  return account ? `${payer} (${account} is not checked)` : payer;
}

export const payees = {
  check: ({ payees }) =>
    payees.flatMap((payee, index) => [
      ...payeeErrors(payee, `payees[${index}]`),
      ...errorIf(
        payees.findIndex(({ id }) => id === payee.id) < index,
        `payees[${index}].id`,
        'is used by an earlier payee',
      ),
    ]),
  judge: { payee: judgePayee },
  // Who is in a group changes, so those ids are judged with each payment.
  narrow: ({ payees, payeeGroups, payeeIds = [] }, task) =>
    payeeGroups?.length
      ? []
      : subsetErrors('payees', task.payees, [...payees.map(({ id }) => id), ...payeeIds]),
  inherit: (parent, { payees }) =>
    payees ? parent.payees.filter(({ id }) => payees.includes(id)) : parent.payees,
  words: null,
} satisfies Term;

/** A task that names payees or groups keeps only those of the directory. */
const narrowsDirectory = ({ payeeGroups = [], payeeIds = [] }: TermsInForce, task: TaskTerms): boolean =>
  payeeGroups.length + payeeIds.length > 0 && (task.payees ?? task.payeeGroups) !== undefined;

export const payeeGroups = {
  narrow: (parent, task) => subsetErrors('payeeGroups', task.payeeGroups, parent.payeeGroups),
  inherit: (parent, task) => (narrowsDirectory(parent, task) ? (task.payeeGroups ?? []) : parent.payeeGroups),
  words: ['Payee groups', (terms) => listOf(terms.payeeGroups)],
} satisfies Term;

export const payeeIds = {
  inherit: (parent, task) =>
    narrowsDirectory(parent, task)
      ? (task.payees ?? []).filter((id) => !parent.payees.some((payee) => payee.id === id))
      : parent.payeeIds,
  words: ['Only these of the directory', (terms) => listOf(terms.payeeIds)],
} satisfies Term;

export const captures = {
  narrow: (parent, { captures = [] }) =>
    subsetErrors(
      'captures',
      captures,
      captures.filter((id) => mayRefund(parent, id)),
    ),
  words: ['Only these captures', (terms) => listOf(terms.captures)],
} satisfies Term;
