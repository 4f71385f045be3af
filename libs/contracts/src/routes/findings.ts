import { EXPECTED_STATUSES, ExpectedPayment } from '../api/expected-payments.js';
import { Finding, FINDING_KINDS, FINDING_STATUSES, Findings } from '../api/findings.js';
import { Amount, pageOf } from '../values.js';
import {
  AcceptanceDto,
  AcceptanceWithdrawalDto,
  EndingDto,
  ExpectedPaymentDto,
  ExplanationDto,
  WithdrawalDto,
} from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalText, paging, period } from './fields.js';
import { FINANCE, READERS, routes } from './route.js';

export const findings = routes(ENDPOINTS.findings, {
  list: {
    roles: READERS,
    summary: 'List findings, newest first',
    query: dto({
      ...paging,
      ...period,
      status: choice(FINDING_STATUSES).optional().describe('Without it, all but the expected ones.'),
      kind: choice(FINDING_KINDS).optional(),
      counterparty: optionalText(254).describe('A whole address, account id or name, in any case.'),
      currency: optionalText(),
      minAmount: Amount.optional().describe('At face value; included.'),
      maxAmount: Amount.optional(),
      expectedPaymentId: optionalText().describe('What this expected payment covers.'),
    }),
    replies: { 200: pageOf(Finding) },
    forward: { to: 'reconciliation' },
  },
  read: {
    roles: READERS,
    summary: 'Read a finding',
    replies: { 200: Finding },
    forward: { to: 'reconciliation' },
  },
  explain: {
    roles: FINANCE,
    summary: 'Explain a finding',
    description:
      'An explained withdrawal or out-of-register payment leaves its period at `discrepancies`. Any other explained debit or difference gives `accounted_for` at best.',
    body: ExplanationDto,
    replies: { 200: Finding },
    forward: { to: 'reconciliation' },
  },
  accept: {
    roles: FINANCE,
    summary: 'Sign off payments without a decision as legitimate',
    description:
      "All of them or none. 409 names one that cannot be accepted, such as a debit with Outlay's reference. While duties are separated, and for a refund that came through Outlay's app, the first call only proposes, and a second person sends the same ids and category.",
    body: AcceptanceDto,
    replies: { 200: Findings },
    forward: { to: 'reconciliation' },
  },
  unaccept: {
    roles: FINANCE,
    summary: 'Take back an acceptance, or the proposal of one',
    body: AcceptanceWithdrawalDto,
    replies: { 200: Findings },
    forward: { to: 'reconciliation', repeatable: true },
  },
});

export const expectedPayments = routes(ENDPOINTS.expectedPayments, {
  state: {
    roles: FINANCE,
    summary: 'State, on the record, what will leave the account without a decision',
    description:
      '200 means that these terms were stated before, and 409 that others have this name for that time.',
    body: ExpectedPaymentDto,
    replies: { 200: ExpectedPayment, 201: ExpectedPayment },
    forward: { to: 'reconciliation', repeatable: true },
  },
  list: {
    roles: READERS,
    summary: 'List expected payments with their use, newest first',
    query: dto({ ...paging, status: choice(EXPECTED_STATUSES).optional() }),
    replies: { 200: pageOf(ExpectedPayment) },
    forward: { to: 'reconciliation' },
  },
  read: {
    roles: READERS,
    summary: 'Read an expected payment',
    replies: { 200: ExpectedPayment },
    forward: { to: 'reconciliation' },
  },
  confirm: {
    roles: FINANCE,
    summary: 'Be the second person for an expected payment',
    replies: { 200: ExpectedPayment },
    forward: { to: 'reconciliation', repeatable: true },
  },
  end: {
    roles: FINANCE,
    summary: 'End an expected payment early',
    body: EndingDto,
    replies: { 200: ExpectedPayment },
    forward: { to: 'reconciliation', repeatable: true },
  },
  withdraw: {
    roles: FINANCE,
    summary: 'Take back, whole, an expected payment that was stated by mistake',
    description: 'All that it covered becomes a finding, and its name can be used again for the same time.',
    body: WithdrawalDto,
    replies: { 200: ExpectedPayment },
    forward: { to: 'reconciliation', repeatable: true },
  },
});
