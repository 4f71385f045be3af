import { useState, type ReactNode } from 'react';
import type { Finding, FindingKind } from '#contracts';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { SLOW_MS } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { money, when } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { ChoiceField } from '../ui/fields.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';

const KIND_NAMES: Readonly<Record<FindingKind, string>> = {
  out_of_register: 'Paid without a decision',
  absent_at_paypal: 'Missing at PayPal',
  amount_differs: 'The amount differs',
  currency_differs: 'The currency differs',
  payee_differs: 'The payee differs',
  paid_twice: 'Paid twice',
  paid_though_refused: 'Paid though refused',
  reversed: 'Reversed',
  disputed: 'Disputed',
  stuck: 'Stuck',
  unknown_debit: 'An unknown debit',
  withdrawal: 'A withdrawal to review',
};
const STATUS_NAMES = {
  open: 'Open',
  explained: 'Explained',
  accepted: 'Accepted',
  expected: 'Expected',
  closed: 'Closed',
};

const COLUMNS: Column<Finding>[] = [
  { name: 'When', kind: 'tight', cell: ({ at }) => when(at) },
  {
    name: 'Amount',
    kind: 'figure',
    cell: ({ amount, currency }) => (
      <strong>
        <Quoted text={money(amount, currency)} />
      </strong>
    ),
  },
  {
    name: 'Finding',
    kind: 'wide',
    cell: ({ kind, message, paymentId, counterparty, notes, accountedFor }) => (
      <>
        <strong>{KIND_NAMES[kind]}</strong>
        <p>
          <Quoted text={message} /> {paymentId && <a href={linkTo('trace', paymentId)}>Trace it</a>}
        </p>
        {counterparty && (
          <p>
            Other party: <Quoted text={counterparty} />
          </p>
        )}
        {[...notes, ...(accountedFor?.how === 'expected' ? [accountedFor] : [])].map(
          ({ by, at, note }, index) => (
            <small key={index}>
              <Quoted text={`${by.name}, ${when(at)}: ${note}`} />
            </small>
          ),
        )}
      </>
    ),
  },
];
const EXPLAIN_COLUMN: Column<Finding> = {
  name: 'Action',
  kind: 'figure',
  cell: ({ id, message }) => (
    <Confirm
      verb="Explain"
      question="Explain this finding"
      note="required"
      act={(note) => post(`/v1/reconciliation/findings/${id}/explain`, { note })}
    >
      <p>
        <Quoted text={message} />
      </p>
      <p>It stays in the report, with your explanation and your name.</p>
    </Confirm>
  ),
};

export function Findings(): ReactNode {
  const [status, setStatus] = useState('open');
  const pages = usePages<Finding>('/v1/reconciliation/findings', { status, limit: 10 }, SLOW_MS);
  const columns = useMay('reconcile') && status === 'open' ? [...COLUMNS, EXPLAIN_COLUMN] : COLUMNS;
  return (
    <Panel
      title="Findings"
      about="Where PayPal's records and the ledger disagree, in any period"
      actions={<ChoiceField label="Show" choices={STATUS_NAMES} value={status} onChange={setStatus} />}
    >
      <Paged
        from={pages}
        empty={
          <Empty title={`No ${status} findings`}>
            This says nothing about periods that nobody has looked at.
          </Empty>
        }
      >
        {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
      </Paged>
    </Panel>
  );
}
