// The types are those from which the gateway generates its OpenAPI document. Importing them loads no code.
export type {
  Budget,
  Capture,
  Check,
  Concern,
  DirectoryPayee,
  Document,
  Evidence,
  EvidenceItem,
  Invoice,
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
  Run,
  RunCheck,
  RunItemRequest,
  RunRefusal,
  RunRequest,
  RunStatus,
  SimilarPayment,
  StatusChange,
  StatusChanges,
  StopReport,
  TaskRequest,
  Verdict,
} from '#contracts';
export {
  OutlayClient,
  type PayeeFilters,
  type PaymentFilters,
  type PayOptions,
  type RunFilters,
  type WaitOptions,
} from './client.js';
export { OutlayError, type ClientOptions } from './connection.js';
export { ReceiptError, verifyReceipt, type SignedDecision } from './receipt.js';
export { AgentRun, type AgentRunOptions, type PayAnswer } from './agent-run.js';
export { PAY_TOOL, type PayArguments, type ToolDefinition } from './pay-tool.js';
