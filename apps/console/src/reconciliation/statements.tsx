import type { ReactNode } from 'react';
import { API } from '#api';
import type { Statement } from '#contracts';
import { counted, paidOutIn } from '#words';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';

import { Confirm } from '../ui/buttons.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { coverOf, labelOf, Problems } from './statement-facts.js';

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
  { name: 'Status', kind: 'tight', cell: (statement) => <Badge {...labelOf(statement)} /> },
  {
    name: 'Contents',
    kind: 'wide',
    cell: (statement) => (
      <>
        <Quoted
          text={`${counted(statement.rows, 'row')}. Paid out: ${paidOutIn(statement)}. ${coverOf(statement)}`}
        />
        {statement.problemCount > 0 && (
          <details>
            <summary>{counted(statement.problemCount, 'problem')}</summary>
            <Problems of={statement} />
          </details>
        )}
      </>
    ),
  },
];
const WITHDRAW_COLUMN: Column<Statement> = {
  name: 'Action',
  kind: 'figure',
  cell: ({ id, name = id, status }) =>
    status !== 'withdrawn' && (
      <Confirm
        verb="Withdraw"
        question={`Withdraw ${name}?`}
        note="required"
        act={(reason = '') =>
          post(API.statements.withdraw({ id, body: { reason } })).then(() => ({
            tone: 'quiet',
            title: `You withdrew ${name}`,
          }))
        }
      >
        <p>Its rows and the period that it covers no longer count.</p>
      </Confirm>
    ),
};

export function Statements(): ReactNode {
  const pages = usePages(API.statements.list({ query: { limit: 5 } }));
  const columns = useMay('reconcile') ? [...COLUMNS, WITHDRAW_COLUMN] : COLUMNS;
  return (
    <Panel title="Statements">
      <Paged from={pages} empty={<Empty title="No statement has been uploaded" />}>
        {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
      </Paged>
    </Panel>
  );
}
