import { randomUUID } from 'node:crypto';
import type { Caller, ProposalFacts, Submission } from '#contracts';
import { canonicalJson, sha256Hex } from '#signing';
import { invoiceKeyOf } from '#mandate-rules';
import { isVisibleTo, type Entry } from '../mandates/directory.js';
import { callerStream } from '../streams.js';

/** A submission with all that can be worked out before any lock is taken. */
export interface DecisionRequest extends Submission {
  /** Undefined when the mandate is unknown or another's. */
  readonly entry: Entry | undefined;
  readonly stream: string;
  readonly facts: ProposalFacts;
  readonly invoiceKey: string | undefined;
  /** Undefined for a dry run. */
  readonly idempotency: { readonly keyHash: string; readonly bodyHash: string } | undefined;
  readonly text: { readonly salt: string; readonly content: string } | undefined;
  readonly textHashes: { readonly reasoningHash?: string; readonly evidenceHash?: string };
}

export function prepareRequest(submission: Submission, named: Entry | undefined): DecisionRequest {
  const { caller, proposal, idempotencyKey } = submission;
  const { reasoning, evidence, ...facts } = proposal;
  const entry = named && isVisibleTo(caller, named) ? named : undefined;
  const salt = randomUUID();
  const saltedHash = (value: unknown): string | undefined =>
    value === undefined ? undefined : sha256Hex(salt + canonicalJson(value));
  const hasText = reasoning !== undefined || evidence !== undefined;
  return {
    ...submission,
    entry,
    stream: entry?.rootId ?? callerStream(caller.name),
    facts,
    invoiceKey: entry && invoiceKeyOf(proposal),
    idempotency:
      idempotencyKey === undefined
        ? undefined
        : {
            keyHash: sha256Hex(JSON.stringify([scopeOf(caller), idempotencyKey])),
            // The key is stored nowhere, so it salts this hash: erased text cannot be confirmed by guessing it.
            bodyHash: sha256Hex(idempotencyKey + canonicalJson(proposal)),
          },
    text: hasText ? { salt, content: JSON.stringify({ reasoning, evidence }) } : undefined,
    textHashes: { reasoningHash: saltedHash(reasoning), evidenceHash: saltedHash(evidence) },
  };
}

/** By name and not by API key, so that a retry still replays after the agent's key was rotated. */
const scopeOf = ({ name, taskId }: Caller): string =>
  taskId === undefined ? `agent ${name}` : `task ${taskId}`;
