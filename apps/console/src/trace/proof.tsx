import type { ReactNode } from 'react';
import type { Trace } from '#contracts';
import { describeProof, eventsIn, proofLabelOf, sentenceCase, type NamedEvent } from '#words';
import { Checkpoint } from '../ledger/checkpoint.js';
import { KeySource } from '../ledger/key-source.js';
import { exactly } from '../text/format.js';
import { Banner } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { Chapter } from './chapter.js';

const COLUMNS: Column<NamedEvent>[] = [
  { name: 'Record', kind: 'tight', cell: ({ index }) => `#${index}` },
  { name: 'Event', cell: ({ type }) => sentenceCase(type) },
  { name: 'Signed by', kind: 'tight', cell: ({ service }) => service },
  { name: 'Time', kind: 'figure', cell: ({ time }) => exactly(time) },
];

export function Proof({ trace }: { trace: Trace }): ReactNode {
  const { tone, text } = proofLabelOf(trace);
  const { proof, paymentId } = trace;
  return (
    <Chapter title="The proof">
      <Banner tone={tone} title={text}>
        {describeProof(trace)}
      </Banner>
      <div className="plain-rows">
        <Table columns={COLUMNS} rows={eventsIn(trace)} keyOf={byId} />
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
