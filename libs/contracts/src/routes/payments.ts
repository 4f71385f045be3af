import { z } from 'zod';
import { Capture } from '../api/captures.js';
import { Check, Payment, PaymentPage, PaymentText, StatusChanges, Summary } from '../api/payments.js';
import { Proposal } from '../api/proposal.js';
import { Resolution } from '../api/resolution.js';
import { METADATA_PREFIX } from '../api/spend.js';
import { LIMITS } from '../limits.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Amount, RULES, VERDICTS } from '../values.js';
import { NoteDto, ReasonDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalInstant, optionalText, paging, wholeNumber } from './fields.js';
import { ADMIN, APPROVERS, EVERYONE, READERS, routes } from './route.js';

const WaitQuery = dto({
  wait: wholeNumber(0, LIMITS.waitSeconds).optional().describe('Seconds to wait for the outcome.'),
});

const METADATA_FILTER = 'must be a key and its value, such as costCode:4711';

/** As `dto`, with any `metadata.KEY` besides. */
function withMetadataKeys<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.looseObject(shape).superRefine((given, context) => {
    const keys = Object.entries(given)
      .filter(
        ([key, value]) =>
          !Object.hasOwn(shape, key) && !(key.startsWith(METADATA_PREFIX) && typeof value === 'string'),
      )
      .map(([key]) => key);
    if (keys.length > 0) context.addIssue({ code: 'unrecognized_keys', keys });
  });
}

export const proposals = routes(ENDPOINTS.proposals, {
  pay: {
    roles: ['agent'],
    summary: 'Propose a payment',
    description:
      '201 is `ALLOW`, 202 `HOLD` and 403 `DENY`. The same key and body give the original verdict with the current ' +
      'status and `Idempotent-Replayed: true`; another body gives 422.',
    headers: { 'Idempotency-Key': 'Names this payment. Send the same on every retry.' },
    rawBody: Proposal,
    query: WaitQuery,
    replies: { 201: Payment, 202: Payment, 403: Payment },
  },
  check: {
    roles: ['agent', 'admin', 'approver'],
    summary: 'Ask for the verdict without paying',
    description: 'The check is recorded, and nothing is reserved.',
    rawBody: Proposal,
    replies: { 200: Check },
  },
});

export const payments = routes(ENDPOINTS.payments, {
  list: {
    roles: EVERYONE,
    summary: 'List payments, newest first',
    query: withMetadataKeys({
      ...paging,
      agent: optionalText(),
      keyId: optionalText().describe('The key that proposed them.'),
      task: optionalText().describe("A task's name, or its id to include the tasks under it."),
      mandateId: optionalText().describe('One version or task. A name means the version in force.'),
      mandateName: optionalText().describe('Every version with this name, and their tasks.'),
      rootId: optionalText().describe('A root mandate with its amendments and all their tasks.'),
      versionId: optionalText().describe(
        "What counts against one version's budget, its tasks' payments too.",
      ),
      runId: optionalText(),
      invoice: optionalText(),
      payee: optionalText(),
      audience: optionalText(),
      captureId: optionalText(),
      minAmount: Amount.optional().describe('At face value, in any currency; included.'),
      maxAmount: Amount.optional(),
      verdict: choice(VERDICTS).optional(),
      rule: choice(RULES).optional(),
      reason: optionalText().describe('Why it was denied, or the first concern of a hold.'),
      metadata: z
        .string({ error: METADATA_FILTER })
        .regex(/^[^:=]+[:=]/, METADATA_FILTER)
        .optional()
        .describe(
          'A key and its value, as in `costCode:4711`. For several, write `metadata.costCode=4711` and so on.',
        ),
      status: choice(PAYMENT_STATUSES).optional(),
      waiting: choice(['true'])
        .optional()
        .describe('Only approved payments that wait for a pause or the freeze to be lifted.'),
      from: optionalInstant.describe('Decided at or after.'),
      to: optionalInstant.describe('Decided at or before.'),
    }),
    replies: { 200: PaymentPage },
    forward: { to: 'mandate-policy' },
  },
  get: {
    roles: EVERYONE,
    summary: 'Read a payment',
    query: WaitQuery,
    replies: { 200: Payment },
    forward: { to: 'mandate-policy' },
  },
  approve: {
    roles: APPROVERS,
    body: NoteDto,
    replies: { 200: Payment },
    summary: 'Approve a held payment',
    description:
      'An approval that is not the last leaves the payment `held`. A second one by the same person gets 409, as does one that the mandate no longer allows.',
    forward: { to: 'mandate-policy' },
  },
  reject: {
    roles: APPROVERS,
    body: NoteDto,
    replies: { 200: Payment },
    summary: 'Reject a held payment and free its budget',
    forward: { to: 'mandate-policy' },
  },
  cancel: {
    roles: ['agent', 'admin', 'approver', 'finance'],
    body: NoteDto,
    replies: { 200: Payment, 202: Payment },
    summary: 'Cancel a payment that is unsent, or take back an unclaimed payout',
    description:
      "An approved payment that is unsent ends as `failed`, and a scheduled one or an agent's own hold as `rejected`. " +
      'For `finance` and `admin`, an unclaimed payout ends as `returned` once PayPal confirms it. ' +
      'Until the outcome has reached the budget the answer is 202. Any other payment gets 409.',
  },
  waiting: {
    roles: APPROVERS,
    summary: 'List the holds that you can approve, nearest to expiry first',
    description: 'Held runs are listed by `GET /v1/runs?status=held`, and their items are not here.',
    query: dto(paging),
    replies: { 200: PaymentPage },
    forward: { to: 'mandate-policy' },
  },
  capture: {
    roles: EVERYONE,
    summary: 'Read a capture at PayPal, with the refunds that Outlay knows of',
    description: 'An agent may read one that a mandate of its own may refund.',
    replies: { 200: Capture },
  },
  events: {
    roles: EVERYONE,
    summary: 'Follow every change of status, oldest first',
    query: dto({
      ...paging,
      cursor: optionalText().describe(
        'The `next` of the answer before, or `latest`. Without it, from the beginning.',
      ),
      wait: wholeNumber(0, LIMITS.waitSeconds).optional().describe('Seconds to wait while there are none.'),
      agent: optionalText(),
    }),
    replies: { 200: StatusChanges },
    forward: { to: 'mandate-policy' },
  },
  text: {
    roles: EVERYONE,
    summary: "Read a payment's reasoning and evidence",
    replies: { 200: PaymentText },
    forward: { to: 'mandate-policy' },
  },
  erase: {
    roles: ADMIN,
    summary: "Erase a payment's reasoning and evidence",
    description:
      'Its documents go too, also for other payments that rest on them. The erasure is recorded, and the ledger still verifies.',
    body: ReasonDto,
    replies: { 200: PaymentText },
    forward: { to: 'mandate-policy' },
  },
  summary: {
    roles: READERS,
    summary: 'Spending by day and refusals by rule',
    query: dto({ days: wholeNumber(1, 366).optional().describe('UTC days up to today; 30 by default.') }),
    replies: { 200: Summary },
    forward: { to: 'mandate-policy' },
  },
});

export const resolutions = routes(ENDPOINTS.resolutions, {
  resolve: {
    roles: ADMIN,
    summary: 'Settle a payment that the executor cannot',
    description:
      'The payment is never sent afterwards. 202 means that the outcome is recorded and has not reached the budget yet. ' +
      '409 means that the payment was never approved, is settled already, or has a call to PayPal in flight.',
    body: Resolution,
    replies: { 200: Payment, 202: Payment },
  },
});
