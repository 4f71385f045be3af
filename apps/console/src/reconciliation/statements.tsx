import type { ReactNode } from 'react';
import type { Statement } from '#contracts';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { useMay } from '../shell/caller.js';
import { counted, when } from '../text/format.js';
import type { Label } from '../text/words.js';
import { Confirm } from '../ui/buttons.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { Covers, Problems } from './upload.js';

const LABELS: Readonly<Record<Statement['status'], Label>> = {
  imported: { tone: 'good', text: 'Imported' },
  withdrawn: { tone: 'quiet', text: 'Withdrawn' },
  lost: { tone: 'doubt', text: 'Lost in a restore' },
};

const COLUMNS: Column<Statement>[] = [
  {
    name: 'File',
    cell: ({ name, id, by, importedAt }) => (
      <>
        <Quoted text={name ?? id} />
        <small>
          <Quoted text={by.name} />, {when(importedAt)}
        </small>
      </>
    ),
  },
  { name: 'Status', kind: 'tight', cell: ({ status }) => <Badge {...LABELS[status]} /> },
  {
    name: 'Contents',
    kind: 'wide',
    cell: (statement) => (
      <>
        {counted(statement.rows, 'row')}.{' '}
        {statement.withdrawal ? (
          <Quoted text={statement.withdrawal.reason} />
        ) : (
          <Covers statement={statement} />
        )}
        {statement.problemCount > 0 && (
          <details>
            <summary>{counted(statement.problemCount, 'problem')}</summary>
            <Problems statement={statement} />
          </details>
        )}
      </>
    ),
  },
];
const WITHDRAW_COLUMN: Column<Statement> = {
  name: 'Action',
  kind: 'figure',
  cell: ({ id, status }) =>
    status !== 'withdrawn' && (
      <Confirm
        verb="Withdraw"
        question="Withdraw this statement?"
        note="required"
        act={(reason) => post(`/v1/statements/${id}/withdraw`, { reason })}
      >
        <p>Its rows and the period that it covers no longer count.</p>
      </Confirm>
    ),
};

export function Statements(): ReactNode {
  const pages = usePages<Statement>('/v1/statements', { limit: 5 });
  const columns = useMay('reconcile') ? [...COLUMNS, WITHDRAW_COLUMN] : COLUMNS;
  return (
    <Panel title="Statements">
      <Paged from={pages} empty={<Empty title="No statement has been uploaded" />}>
        {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
      </Paged>
    </Panel>
  );
}
