import type { Caller } from './access.js';
import type { Check, Payment } from './payments.js';
import type { ProblemBody } from './problem.js';
import type { Proposal } from './proposal.js';

/** One proposal, as the gateway hands it to `mandate-policy` in a batch. Without an idempotency key it is a dry run. */
export interface Submission {
  readonly caller: Caller;
  readonly proposal: Proposal;
  readonly idempotencyKey?: string | undefined;
  readonly traceparent?: string | undefined;
  /** The proposal with its empty strings, as release 1 took it over MCP. A retry of a payment from then must replay. */
  readonly asSent?: Proposal | undefined;
}

export type SubmissionResult =
  | { readonly payment: Payment; readonly replayed: boolean }
  | { readonly check: Check }
  | { readonly problem: ProblemBody };
