// The types are those from which the gateway generates its OpenAPI document. Importing them loads no code.
export type {
  Budget,
  Check,
  Evidence,
  Jwks,
  Mandate,
  OpenedTask,
  Page,
  Payment,
  PaymentStatus,
  ProblemBody,
  Proposal,
  Rule,
  TaskRequest,
  Verdict,
} from '#contracts';
export { OutlayClient, type PaymentFilters, type PayOptions, type WaitOptions } from './client.js';
export { OutlayError, type ClientOptions } from './connection.js';
export { ReceiptError, verifyReceipt, type SignedDecision } from './receipt.js';
