import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { LedgerFault, LedgerVerification } from '#contracts';
import { grouped, sentenceCase } from '#words';
import { get } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { SLOW_MS, useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { exactly, localDay } from '../text/format.js';
import { Download } from '../ui/buttons.js';
import { Facts, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Failure, Quoted } from '../ui/marks.js';
import { Table, type Column } from '../ui/table.js';
import { Checkpoint } from './checkpoint.js';
import { Integrity, LAST_VERIFICATION } from './integrity.js';
import { KeySource } from './key-source.js';

function span(noun: string, first?: number, last?: number): string | undefined {
  if (first === undefined) return undefined;
  return last === undefined || last === first ? `${noun} ${first}` : `${noun}s ${first} to ${last}`;
}

const FAULT_COLUMNS: Column<LedgerFault>[] = [
  {
    name: 'Where',
    kind: 'tight',
    cell: ({ first, last, line, lastLine }) => (
      <>
        <strong>
          {first === undefined ? (
            'No single record'
          ) : (
            <Link to={linkTo('ledger', String(first))}>{span('Record', first, last)}</Link>
          )}
        </strong>
        <small>{span('Export line', line, lastLine)}</small>
      </>
    ),
  },
  { name: 'Fault', kind: 'tight', cell: ({ kind }) => sentenceCase(kind) },
  { name: 'What was found', kind: 'wide', cell: ({ message }) => <Quoted text={message} /> },
];

export function Ledger(): ReactNode {
  const checkpoint = useResource(API.ledger.checkpoint(), SLOW_MS);
  const today = localDay(new Date());
  return (
    <Screen
      title="Ledger"
      about="Every decision and outcome, chained and signed. Altered history shows, and says where."
    >
      <Verification />
      <div className="columns top-aligned">
        <Panel
          title="Latest checkpoint"
          about="Keep a copy elsewhere. It shows later that nothing before it was rewritten."
        >
          <Loaded from={checkpoint}>{(note) => <Checkpoint note={note} />}</Loaded>
          <div className="actions">
            <Download call={API.ledger.checkpoint()} fileName={`checkpoint-${today}.txt`}>
              Download the checkpoint
            </Download>
          </div>
        </Panel>
        <Panel title="Export" about="An auditor can verify it with the ledger's public key and no server.">
          <pre>outlay verify ledger-{today}.jsonl --key "$LEDGER_KEY"</pre>
          <KeySource />
          <div className="actions">
            <Download call={API.ledger.export()} fileName={`ledger-${today}.jsonl`}>
              Export the ledger
            </Download>
          </div>
        </Panel>
      </div>
    </Screen>
  );
}

function Verification(): ReactNode {
  const last = useResource(LAST_VERIFICATION, SLOW_MS);
  const fresh = useAction<LedgerVerification>();
  // Another replica may have answered, so the newer of the two stands.
  const data =
    fresh.result && fresh.result.verifiedAt >= (last.data?.verifiedAt ?? '') ? fresh.result : last.data;
  const button = (
    <button
      type="button"
      className="primary"
      aria-disabled={fresh.isBusy}
      onClick={() => fresh.run(() => get(API.ledger.verify()))}
    >
      {fresh.isBusy ? 'Verifying…' : 'Verify now'}
    </button>
  );
  return (
    <Panel
      title="Verification"
      about="Hashes, signatures, the order of events and every cap. On a large ledger, a new pass shows here when it ends."
      actions={button}
    >
      <Failure of={fresh} />
      <Loaded from={{ ...last, data }}>
        {(report) => (
          <div className="stack" aria-live="polite">
            <Integrity of={report} />
            {report.faults.length > 0 && <Table columns={FAULT_COLUMNS} rows={report.faults} />}
            <Facts
              across
              of={{
                'Last whole pass': exactly(report.verifiedAt),
                'Records in that pass': grouped(String(report.records)),
                'Approvals still on their way': report.pending.length,
              }}
            />
            {report.unchecked.length > 0 && (
              <div>
                <h3>What this pass could not show</h3>
                {report.unchecked.map((text) => (
                  <p key={text}>{text}</p>
                ))}
              </div>
            )}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}
