import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { RowType } from '#contracts';
import { counted } from '#words';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { SLOW_MS } from '../api/use-resource.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { DialogButton } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import { ChoiceField } from '../ui/fields.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';
import { Table, type Column } from '../ui/table.js';

const KIND_NAMES: Readonly<Record<RowType['kind'], string>> = {
  unknown: 'Unknown',
  payment: 'A payment, which needs a decision',
  withdrawal: 'A withdrawal',
  fee: 'A fee',
  conversion: 'A currency conversion',
  funding: 'Funding',
  reversal: 'A chargeback or reversal',
  hold: 'A hold',
  memo: 'A note that moves no money',
};

function ClassIt({ type }: { type: RowType }): ReactNode {
  const [kind, setKind] = useState(type.kind);
  return (
    <Question
      verb="Class"
      question="Class this type"
      note="required"
      act={(note = '') =>
        post(API.types.class({ body: { name: type.name, kind, note } })).then(() => ({
          title: `You classed ${type.name}`,
        }))
      }
    >
      <p>
        <Quoted text={type.name} />
      </p>
      <ChoiceField label="It is" name="kind" choices={KIND_NAMES} value={kind} onChange={setKind} />
      <p>
        This holds for every file. A debit that names a counterparty stays a finding until it is explained.
      </p>
    </Question>
  );
}

const COLUMNS: Column<RowType>[] = [
  { name: 'Type', cell: ({ name }) => <Quoted text={name} /> },
  {
    name: 'Debits',
    cell: ({ debits, withCounterparty }) =>
      `${counted(debits, 'debit')}, ${withCounterparty} with a counterparty`,
  },
  {
    name: 'Classed as',
    kind: 'wide',
    cell: ({ kind, classed }) => (
      <>
        {KIND_NAMES[kind]}
        {classed && (
          <small>
            <Quoted text={`${classed.by.name}, ${when(classed.at)}: ${classed.note}`} />
          </small>
        )}
      </>
    ),
  },
];
const CLASS_COLUMN: Column<RowType> = {
  name: 'Action',
  kind: 'figure',
  cell: (type) => (
    <DialogButton verb="Class">
      <ClassIt type={type} />
    </DialogButton>
  ),
};

export function Types(): ReactNode {
  const pages = usePages(API.types.list({ query: { limit: 10 } }), SLOW_MS);
  const columns = useMay('reconcile') ? [...COLUMNS, CLASS_COLUMN] : COLUMNS;
  return (
    <Panel title="Unknown types" about="Names in statements for debits that Outlay cannot class by itself">
      <Paged from={pages} empty={<Empty title="No statement has a debit of an unknown type" />}>
        {(items) => <Table columns={columns} rows={items} keyOf={({ name }) => name} />}
      </Paged>
    </Panel>
  );
}
