import type { Caller } from './access.js';
import type { Check, Payment } from './payments.js';
import type { Addressing, KeyUse } from './paypal-front.js';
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
  /** For a request to the PayPal front. */
  readonly addressing?: Addressing | undefined;
  /** Decide it in a transaction with only its own agent's, however long that takes. */
  readonly isApart?: boolean | undefined;
}

export type SubmissionResult =
  | { readonly payment: Payment; readonly replayed: boolean }
  | { readonly check: Check }
  | { readonly problem: ProblemBody }
  /** Only with `addressing`: its key has made a run, or its request id any payout. */
  | { readonly earlier: KeyUse }
  /** It would have held up other agents, and nothing was recorded. Send it again with `isApart`. */
  | { readonly isSlow: true };

/** How long one statement of a batch that several agents share may take, or wait for a lock. */
export const SHARED_BATCH_PATIENCE_MS = 500;
