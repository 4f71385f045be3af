import { z } from 'zod';
import { Check, DirectoryPayee, Mandate, Payment } from '#contracts';

// What a model needs of each answer. Parsing an answer with one of these drops the rest.

/** How many items of a list an answer holds. */
export const LISTED = 20;
const PAYEES_NAMED = 10;

export const BriefCheck = Check.pick({
  verdict: true,
  rule: true,
  reason: true,
  message: true,
  remaining: true,
  resetsAt: true,
  duplicateOf: true,
  feeAllowance: true,
});

export const BriefPayment = Payment.pick({
  statusMessage: true,
  id: true,
  status: true,
  verdict: true,
  rule: true,
  reason: true,
  remaining: true,
  resetsAt: true,
  duplicateOf: true,
  feeAllowance: true,
  amount: true,
  currency: true,
  payee: true,
  invoice: true,
  invoiceRemaining: true,
  captureId: true,
  approvalUrl: true,
  payAt: true,
  runId: true,
  retriedAs: true,
  decidedAt: true,
});

export const BriefPayee = z.object({
  ...DirectoryPayee.pick({ id: true, name: true, status: true }).shape,
  rail: z.string(),
  account: z.string().optional().describe('Where a payment would go, once it is approved.'),
  requestedAccount: z.string().optional().describe('A change that waits for a person.'),
  cautions: z
    .array(z.string())
    .optional()
    .describe('What a person will check before approving your request.'),
  rejected: z
    .object({ account: z.string(), note: z.string().optional() })
    .optional()
    .describe('A person rejected your request for this. Do not ask again without new grounds.'),
});

export function briefPayee(payee: DirectoryPayee): z.infer<typeof BriefPayee> {
  const { id, status, inForce, suspension, changesAccount, cautions } = payee;
  const [last] = payee.rejected;
  const rejected = payee.rejectedBefore ?? (last && last.version >= payee.version ? last : undefined);
  const { name, rail, account } = inForce ?? payee;
  return {
    id,
    name,
    rail,
    account,
    status: suspension ? 'suspended' : inForce ? 'approved' : status,
    requestedAccount: changesAccount ? payee.account : undefined,
    cautions: cautions.length > 0 ? cautions : undefined,
    rejected: rejected && { account: rejected.account, note: rejected.review?.note },
  };
}

export const BriefMandate = z.object({
  mandateId: z.string().describe('Give this to the other tools.'),
  ...Mandate.pick({
    status: true,
    currency: true,
    maxPerPayment: true,
    audiences: true,
    intents: true,
    validUntil: true,
  }).shape,
  ...Mandate.pick({
    approvalAbove: true,
    approvals: true,
    repeatWindow: true,
    requireEvidence: true,
    allowMemos: true,
    requireAp2: true,
    payeeGroups: true,
    captures: true,
  }).shape,
  task: z.string().optional(),
  remaining: z.string(),
  limits: z.array(z.record(z.string(), z.unknown())).optional(),
  payees: z.array(z.string()).describe('The first few ids. search_payees finds all.'),
  payeeCount: z.int().describe('Without those in payeeGroups.'),
});

export function briefMandate(mandate: Mandate): z.infer<typeof BriefMandate> {
  const { id, name, task, budget, payees, payeeIds = [], limitUsage, limits = [] } = mandate;
  const ids = [...payees.map((payee) => payee.id), ...payeeIds];
  const all = [...limitUsage, ...limits.filter(({ per }) => per)];
  return BriefMandate.parse({
    ...mandate,
    mandateId: name ?? id,
    task: task ?? undefined,
    remaining: budget.remaining,
    limits: all.length > 0 ? all : undefined,
    payees: ids.slice(0, PAYEES_NAMED),
    payeeCount: ids.length,
  });
}
