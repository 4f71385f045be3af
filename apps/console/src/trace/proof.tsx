import type { ReactNode } from 'react';
import type { Trace, TraceEvent } from '#contracts';
import { Checkpoint } from '../ledger/checkpoint.js';
import { KeySource } from '../ledger/key-source.js';
import { counted, exactly, sentenceCase } from '../text/format.js';
import type { Label } from '../text/words.js';
import { Banner } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { Chapter } from './chapter.js';

const COLUMNS: Column<TraceEvent>[] = [
  { name: 'Record', kind: 'tight', cell: ({ index }) => `#${index}` },
  { name: 'Event', cell: ({ type }) => sentenceCase(type.replace(/^outlay\.|\.v\d+$/g, '')) },
  { name: 'Signed by', kind: 'tight', cell: ({ service }) => service },
  { name: 'Time', kind: 'figure', cell: ({ time }) => exactly(time) },
];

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

function meaningOf(trace: Trace): string {
  const { proof, textVerified, decision, events } = trace;
  if (isBroken(trace))
    return 'A record does not match its signature or the checkpoint. Verify the ledger to find it.';
  if (!proof.verified) return 'No signed checkpoint covers all of these records yet.';
  const others = proof.records.length - events.length;
  const hasText = Boolean(decision?.reasoningHash ?? decision?.evidenceHash);
  return [
    `The ledger checked the ${events.length === 1 ? 'record' : counted(events.length, 'record')} below, and ${others} more for ${trace.terms ? 'the terms and ' : ''}the signing keys, against their signatures and its checkpoint.`,
    !proof.complete && 'Others are not covered yet.',
    hasText &&
      textVerified !== null &&
      `The agent's text ${textVerified ? 'matches' : 'does not match'} the hashes in the decision.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function Proof({ trace }: { trace: Trace }): ReactNode {
  const { tone, text } = proofLabelOf(trace);
  const { proof, paymentId, events } = trace;
  return (
    <Chapter title="The proof">
      <Banner tone={tone} title={text}>
        {meaningOf(trace)}
      </Banner>
      <div className="plain-rows">
        <Table columns={COLUMNS} rows={events} keyOf={byId} />
      </div>
      {proof.checkpoint && <Checkpoint note={proof.checkpoint} />}
      {paymentId && (
        <details>
          <summary>Check it without trusting this page</summary>
          <p>"Download the proof" gives the file that this command checks, with no server:</p>
          <pre>{`outlay verify ${paymentId}.jsonl --key "$LEDGER_KEY"`}</pre>
          <KeySource />
        </details>
      )}
    </Chapter>
  );
}
