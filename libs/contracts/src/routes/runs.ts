import { Balances } from '../api/balance.js';
import { PaymentPage } from '../api/payments.js';
import { StopReport } from '../api/mandates.js';
import { Run, RunCheck, RunPage, RunRequest, RunTakeBack, RUN_STATUSES } from '../api/runs.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { NoteDto, RunApprovalDto, StrikeDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalText, paging } from './fields.js';
import { APPROVERS, EVERYONE, FINANCE, READERS, routes } from './route.js';

const DECIDED = { 201: Run, 202: Run, 403: Run };

export const runs = routes(ENDPOINTS.runs, {
  create: {
    roles: ['agent', 'admin', 'approver', 'finance'],
    summary: 'Propose many payments as one run',
    description:
      '201 is `ALLOW`, 202 `HOLD` and 403 `DENY`; a dry run is 200. People may only make dry runs. The same key and body give ' +
      'the same run, and finish deciding it if that was interrupted. Another body gives 422, and a name that is taken 409.',
    headers: { 'Idempotency-Key': 'Names this run. Send the same on every retry. A dry run needs none.' },
    query: dto({ dryRun: choice(['true', 'false']).optional().describe('Judge it, and reserve nothing.') }),
    rawBody: RunRequest,
    replies: { 200: RunCheck, ...DECIDED },
  },
  list: {
    roles: EVERYONE,
    summary: 'List runs, newest first',
    query: dto({
      ...paging,
      status: choice(RUN_STATUSES).optional(),
      agent: optionalText(),
      mandateId: optionalText().describe(
        'An id or a name. It includes all versions and tasks of that mandate.',
      ),
    }),
    replies: { 200: RunPage },
    forward: { to: 'mandate-policy' },
  },
  get: {
    roles: EVERYONE,
    summary: 'Read a run, with its progress and what an approver needs',
    query: dto({
      review: choice(['true', 'false'])
        .optional()
        .describe('With `false`, only the progress, which is quicker.'),
    }),
    replies: { 200: Run },
  },
  items: {
    roles: EVERYONE,
    summary: "List a run's payments, in the order of their lines",
    query: dto({ ...paging, status: choice(PAYMENT_STATUSES).optional() }),
    replies: { 200: PaymentPage },
    forward: { to: 'mandate-policy' },
  },
  results: {
    roles: EVERYONE,
    summary: 'Download what became of each item',
    query: dto({ format: choice(['csv', 'xlsx']).optional().describe('`csv` by default.') }),
    replies: {
      200: { 'text/csv': null, 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet': null },
    },
    forward: { to: 'mandate-policy' },
  },
  strike: {
    roles: APPROVERS,
    summary: 'Strike items out of a held run, before its first approval',
    body: StrikeDto,
    replies: { 200: Run },
    forward: { to: 'mandate-policy' },
  },
  approve: {
    roles: APPROVERS,
    summary: 'Approve all items of a held run',
    description:
      "An approval that is not the last leaves it `held`. If PayPal's balance does not cover it, the answer is 409 " +
      'with the type `balance-short`, until `confirmShortfall` is sent.',
    body: RunApprovalDto,
    replies: { 200: Run },
  },
  reject: {
    roles: APPROVERS,
    summary: 'Reject a held run and free its budget',
    body: NoteDto,
    replies: { 200: Run },
    forward: { to: 'mandate-policy' },
  },
  stop: {
    roles: ['agent', 'admin', 'approver', 'finance'],
    summary: 'End every item of a run that is unsent',
    body: NoteDto,
    replies: { 200: Run.extend(StopReport.shape) },
  },
  retry: {
    roles: ['agent', 'admin', 'finance'],
    summary: 'Propose the items that failed or came back, as a new run',
    description:
      'It answers as a new run does. An item is retried once, so a repeat gets 409, or with the same `Idempotency-Key` the same run.',
    replies: DECIDED,
  },
  takeBack: {
    roles: FINANCE,
    summary: "Take back all of a run's unclaimed payouts",
    body: NoteDto,
    replies: { 200: RunTakeBack },
  },
});

export const balance = routes(ENDPOINTS.balance, {
  read: {
    roles: READERS,
    summary: "PayPal's balance in each currency, and what open payments will take of it",
    replies: { 200: Balances },
  },
});
