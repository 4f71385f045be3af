import type { Caller, ProposalFacts, Submission } from '#contracts';
import { canonicalJson, sha256Hex } from '#signing';
import { invoiceKeyOf, readChain, type ReadChain } from '#mandate-rules';
import { isVisibleTo, type MandateRecord } from '../mandates/mandate.repository.js';
import { hashText, type HashedText } from '../payments/proposal-texts.js';
import { callerStream } from '../streams.js';

/** A submission with all that can be worked out before any lock is taken. */
export interface DecisionRequest extends Submission, HashedText {
  /** Undefined when the mandate is unknown or another's. */
  readonly mandate: MandateRecord | undefined;
  readonly stream: string;
  readonly facts: ProposalFacts;
  readonly invoiceKey: string | undefined;
  readonly ap2: ReadChain | undefined;
  readonly hashAsSent: string | undefined;
  /** Undefined for a dry run. */
  readonly idempotency: { readonly keyHash: string; readonly bodyHash: string } | undefined;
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
    invoiceKey: mandate && invoiceKeyOf(proposal),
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
const scopeOf = ({ name, taskId }: Caller): string =>
  taskId === undefined ? `agent ${name}` : `task ${taskId}`;
