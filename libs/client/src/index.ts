// The types are those from which the gateway generates its OpenAPI document. Importing them loads no code.
export type {
  Budget,
  Capture,
  Check,
  Concern,
  DirectoryPayee,
  Evidence,
  Jwks,
  Mandate,
  OpenedTask,
  Page,
  PayeeRequest,
  Payment,
  PaymentStatus,
  ProblemBody,
  Proposal,
  Rule,
  SimilarPayment,
  StatusChange,
  StatusChanges,
  TaskRequest,
  Verdict,
} from '#contracts';
export {
  OutlayClient,
  type PayeeFilters,
  type PaymentFilters,
  type PayOptions,
  type WaitOptions,
} from './client.js';
export { OutlayError, type ClientOptions } from './connection.js';
export { ReceiptError, verifyReceipt, type SignedDecision } from './receipt.js';
