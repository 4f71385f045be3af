import type { ReactNode } from 'react';
import type { Trace, TraceEvent } from '#contracts';
import { Checkpoint } from '../ledger/checkpoint.js';
import { counted, exactly, sentenceCase } from '../text/format.js';
import type { Label } from '../text/words.js';
import { Banner } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { Chapter } from './chapter.js';

const COLUMNS: Column<TraceEvent>[] = [
  { name: 'Record', kind: 'tight', cell: ({ index }) => index },
  { name: 'Event', cell: ({ type }) => sentenceCase(type.replace(/^outlay\.|\.v\d+$/g, '')) },
  { name: 'Signed by', kind: 'tight', cell: ({ service }) => service },
  { name: 'Time', kind: 'figure', cell: ({ time }) => exactly(time) },
];

export function proofLabelOf({ proof, textVerified }: Trace): Label {
  if (textVerified === false) return { tone: 'bad', text: 'Text altered' };
  if (!proof.verified && proof.records.length > 0) return { tone: 'bad', text: 'Proof fails' };
  return proof.verified && proof.complete
    ? { tone: 'good', text: 'Proven' }
    : { tone: 'doubt', text: 'Not fully proven yet' };
}

function meaningOf({ proof, textVerified, decision }: Trace): string {
  if (proof.records.length === 0) return 'No signed checkpoint covers these records yet.';
  if (!proof.verified)
    return 'A record does not match its signature or the checkpoint. Verify the ledger to find it.';
  const hasText = Boolean(decision?.reasoningHash ?? decision?.evidenceHash);
  return [
    `The ledger checked ${counted(proof.records.length, 'record')}, with any that set the terms, against their signatures and the checkpoint below.`,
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
      <Table columns={COLUMNS} rows={events} keyOf={byId} />
      {proof.checkpoint && <Checkpoint note={proof.checkpoint} />}
      {paymentId && (
        <details>
          <summary>Check it without trusting this page</summary>
          <pre>{`outlay trace ${paymentId} --bundle payment.jsonl\noutlay verify payment.jsonl --key "$LEDGER_KEY"`}</pre>
        </details>
      )}
    </Chapter>
  );
}
