import type { PaymentText, Trace } from '#contracts';
import { counted } from './figures.js';
import type { Label } from './labels.js';

/** A proof is also unverified while its last records await a checkpoint, which is no alarm. */
function isBroken({ proof: { verified, complete, records }, events }: Trace): boolean {
  const isCovered = complete || events.every((event) => records.some(({ index }) => index === event.index));
  return !verified && records.length > 0 && isCovered;
}

export function proofLabelOf(trace: Trace): Label {
  const { proof, textVerified } = trace;
  if (textVerified === false) return { tone: 'bad', text: 'Text altered' };
  if (isBroken(trace)) return { tone: 'bad', text: 'Proof fails' };
  return proof.verified && proof.complete
    ? { tone: 'good', text: 'Records proven' }
    : { tone: 'doubt', text: 'Not fully proven yet' };
}

export function describeProof(trace: Trace): string {
  const { proof, textVerified, decision, events } = trace;
  if (isBroken(trace))
    return 'A record does not match its signature or the checkpoint. Verify the ledger to find it.';
  if (!proof.verified) return 'No signed checkpoint covers all of these records yet.';
  const others = proof.records.length - events.length;
  const hasText = Boolean(decision?.reasoningHash ?? decision?.evidenceHash);
  return [
    `The ledger checked the ${events.length === 1 ? 'record' : counted(events.length, 'record')} of this trace, and ${others} more for ${trace.terms ? 'the terms and ' : ''}the signing keys, against their signatures and its checkpoint.`,
    !proof.complete && 'Others are not covered yet.',
    hasText &&
      textVerified !== null &&
      `The agent's text ${textVerified ? 'matches' : 'does not match'} the hashes in the decision.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export type AgentText = PaymentText & Partial<Pick<Trace, 'textNotKept' | 'textVerified' | 'status'>>;

/** Why there is no evidence or reasoning to show. */
export function whyAbsent(text: AgentText, wasGiven: boolean | undefined, noun: string): string {
  // An empty list or text has a hash too, which the text then matches.
  if (!(wasGiven ?? text.erased) || text.textVerified) return `The agent gave no ${noun}.`;
  if (text.erased) return `The ${noun} was erased. The ledger keeps only its hash.`;
  if (text.status === null) return `A check does not keep its ${noun}. The ledger has only its hash.`;
  if (text.textNotKept)
    return `The ${noun} was not kept. The ledger has only its hash. The agent was past its daily storage, or a restore lost it.`;
  return text.textVerified === false ? `No ${noun} is stored.` : `The ${noun} cannot be read at the moment.`;
}
