import type { Caller, FieldError, Proposal, ProposalFacts, Submission } from '#contracts';
import { canonicalJson, sha256Hex } from '#signing';
import {
  digestOfEvidence,
  errorIf,
  objectionToPayTime,
  payTimeOf,
  type Sum,
  readChain,
  readInvoiceNumber,
  type MandateRecord,
  type ReadChain,
} from '#spending';
import { isVisibleTo } from '../mandates/mandate.repository.js';
import { hashText, type HashedText } from '../payments/proposal-texts.js';
import { callerStream } from '../streams.js';

export interface ItemOfRun {
  readonly id: string;
  readonly line: number;
  readonly retries: string | undefined;
  readonly mustHold: boolean;
  readonly expiresAt: string;
  /** What the items after it are expected to take. It is reserved only if they fit too. */
  readonly rest: Sum;
}

/** A submission with all that can be worked out before any lock is taken. */
export interface DecisionRequest extends Submission, HashedText {
  /** Undefined when the mandate is unknown or another's. */
  readonly mandate: MandateRecord | undefined;
  readonly stream: string;
  readonly facts: ProposalFacts;
  /** Of all who may read the answer, the one who may read least else. A task's key reads all payments under its task. */
  readonly reader: Caller;
  readonly evidenceDigest: string | undefined;
  readonly ap2: ReadChain | undefined;
  /** The answer unless this is a retry: earlier releases took what is refused today. */
  readonly errors: readonly FieldError[];
  readonly hashAsSent: string | undefined;
  readonly run?: ItemOfRun | undefined;
  /** Undefined for a dry run. */
  readonly idempotency: { readonly keyHash: string; readonly bodyHash: string } | undefined;
}

/** What is wrong with a proposal, beyond its schema and whatever the time. */
export function errorsIn({ invoice, payAt, ap2 }: Pick<Proposal, 'invoice' | 'payAt' | 'ap2'>): FieldError[] {
  return [
    ...errorIf(
      invoice !== undefined && !readInvoiceNumber(invoice),
      'invoice',
      'must be the number of an invoice; leave it out if there is none',
    ),
    ...errorIf(payAt !== undefined && ap2 !== undefined, 'payAt', 'cannot be used with an AP2 mandate'),
  ];
}

/** By the database's clock. */
export function payAtErrors(
  payAt: string | undefined,
  mandate: MandateRecord | undefined,
  nowMs: number,
): FieldError[] {
  const message = payAt && objectionToPayTime(payTimeOf(payAt, mandate?.terms.timeZone), nowMs);
  return message ? [{ field: 'payAt', message }] : [];
}

export function prepareRequest(submission: Submission, named: MandateRecord | undefined): DecisionRequest {
  const { caller, proposal, idempotencyKey, asSent } = submission;
  const { reasoning, evidence, ap2, ...facts } = proposal;
  const mandate = named && isVisibleTo(caller, named) ? named : undefined;

  return {
    ...submission,
    mandate,
    stream: mandate?.rootId ?? callerStream(caller.name),
    facts,
    reader:
      mandate?.parent && idempotencyKey !== undefined ? { ...caller, id: '', taskId: mandate.id } : caller,
    evidenceDigest: mandate && digestOfEvidence(evidence),
    errors: errorsIn(proposal),
    ap2: ap2 === undefined ? undefined : readChain(ap2),
    hashAsSent: asSent && sha256Hex(`${idempotencyKey}${canonicalJson(asSent)}`),
    idempotency:
      idempotencyKey === undefined
        ? undefined
        : {
            keyHash: sha256Hex(JSON.stringify([scopeOf(caller), idempotencyKey])),
            // The key is stored nowhere, so it salts this hash: erased text cannot be confirmed by guessing it.
            bodyHash: sha256Hex(idempotencyKey + canonicalJson(proposal)),
          },
    ...hashText({ reasoning, evidence, ap2 }),
  };
}

/** By name and not by API key, so that a retry still replays after the agent's key was rotated. */
export const scopeOf = ({ name, taskId }: Caller): string =>
  taskId === undefined ? `agent ${name}` : `task ${taskId}`;
