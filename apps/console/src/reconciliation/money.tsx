import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type {
  CurrencyTotals,
  Finding,
  Movement,
  OutOfRegister,
  ReconciliationReport,
  ReportedPayment,
} from '#contracts';
import { FINDING_NAMES, grouped, money, sentenceCase, STATUS_LABELS } from '#words';
import { useKept } from '../api/use-kept.js';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Empty, Panel } from '../ui/layout.js';
import { Badge, Lines } from '../ui/marks.js';
import { AMOUNT_COLUMN, FirstOf, Table, type Column } from '../ui/table.js';

interface Total {
  readonly name: string;
  /** Tells apart two of one name. */
  readonly detail?: string;
  readonly count: number;
  readonly sum: string;
}

const OUTFLOW_NAMES = {
  withdrawal: 'Withdrawals',
  reversal: 'Chargebacks and reversals',
  unknown: 'Unknown debits that were explained',
};
const MATCH_NAMES = {
  matched: 'Confirmed',
  unmatched: 'Not confirmed',
  other_account: 'Paid from another account',
};

const totalColumns = (name: string): Column<Total>[] => [
  { name, kind: 'wide', cell: (total) => <Lines main={total.name} under={total.detail} /> },
  { name: 'Count', kind: 'figure', cell: ({ count }) => grouped(String(count)) },
  { name: 'Total', kind: 'figure', cell: ({ sum }) => sum },
];
const paymentColumns = (findings: readonly Finding[]): Column<ReportedPayment>[] => [
  { name: 'When', kind: 'tight', cell: ({ id, at }) => <Link to={linkTo('trace', id)}>{when(at)}</Link> },
  AMOUNT_COLUMN,
  {
    name: 'Payee',
    kind: 'wide',
    cell: ({ payeeName, agent, approver }) => (
      <Lines main={payeeName} under={`By ${agent}${approver ? `, approved by ${approver}` : ''}`} />
    ),
  },
  {
    name: 'Status',
    kind: 'tight',
    cell: ({ id, status }) => (
      <Lines
        main={<Badge {...STATUS_LABELS[status]} />}
        under={findings
          .flatMap(({ paymentId, kind }) => (paymentId === id ? FINDING_NAMES[kind] : []))
          .join(', ')}
      />
    ),
  },
  {
    name: 'At PayPal',
    cell: ({ match, fee }) => (
      <Lines main={MATCH_NAMES[match]} under={fee && `Fee ${money(fee.amount, fee.currency)}`} />
    ),
  },
];
const UNDECIDED_COLUMNS: Column<OutOfRegister>[] = [
  { name: 'When', kind: 'tight', cell: ({ at }) => when(at) },
  AMOUNT_COLUMN,
  {
    name: 'Paid to',
    kind: 'wide',
    cell: ({ counterparty, reference }) => (
      <Lines main={counterparty ?? 'PayPal names nobody'} under={reference} />
    ),
  },
  {
    name: 'Accounted for',
    kind: 'wide',
    cell: ({ accountedFor: it }) =>
      it
        ? `${sentenceCase(it.how)} by ${it.by.name}${it.confirmedBy ? ` and ${it.confirmedBy.name}` : ''}: ${it.category}`
        : 'By nobody',
  },
];
const MOVEMENT_COLUMNS: Column<Movement>[] = [
  { name: 'When', kind: 'tight', cell: ({ at }) => when(at) },
  AMOUNT_COLUMN,
  { name: 'Kind', cell: ({ kind, description }) => <Lines main={sentenceCase(kind)} under={description} /> },
  { name: "PayPal's id", cell: ({ reference }) => reference },
];

/** The report's own figures, so they equal the downloads' however few rows are listed. */
function totalsOf({ totals, outOfRegisterTotals, outflows }: ReconciliationReport): Total[] {
  return [
    ...totals.map((total) => ({ ...total, name: 'Paid by decision' })),
    ...(outOfRegisterTotals ?? []).map((total) => ({ ...total, name: 'Paid without a decision' })),
    ...outflows.map((total) => ({ ...total, name: OUTFLOW_NAMES[total.kind] })),
  ].map(({ name, count, amount, currency }) => ({ name, count, sum: money(amount, currency) }));
}

const totalsBy = (totals: readonly CurrencyTotals[], part: 'byAgent' | 'byPayee'): Total[] =>
  totals.flatMap((total) =>
    total[part].map(({ name, count, amount, payeeId, account }: CurrencyTotals['byPayee'][number]) => ({
      name,
      detail: [payeeId, account].filter(Boolean).join(', '),
      count,
      sum: money(amount, total.currency),
    })),
  );

function Listing<Row>({
  title,
  columns,
  rows,
  all = rows.length,
}: {
  title: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  all?: number;
}): ReactNode {
  const [isOpen, setOpen] = useKept(`${title} is open`, false);
  return (
    rows.length > 0 && (
      <details open={isOpen} onToggle={({ currentTarget: { open } }) => open !== isOpen && setOpen(open)}>
        <summary>
          {title} ({grouped(String(all))})
        </summary>
        <Table columns={columns} rows={rows} pageRows={10} keptAs={title} />
        <FirstOf shown={rows.length} all={all} rest="The downloads have them all." />
      </details>
    )
  );
}

export function MoneyPanel({ of: report }: { of: ReconciliationReport }): ReactNode {
  const { counts, totals, gaps } = report;
  const rows = totalsOf(report);
  return (
    <Panel
      title="Money"
      about={
        gaps.length > 0
          ? "What left in this period. Where PayPal's records have a gap, more may have."
          : 'What left in this period'
      }
    >
      {rows.length > 0 ? (
        <Table columns={totalColumns('What')} rows={rows} />
      ) : (
        <Empty title="No payment or withdrawal is on record" />
      )}
      <Listing
        title="Approved payments"
        columns={paymentColumns(report.findings)}
        rows={report.payments}
        all={counts.payments}
      />
      <Listing title="Totals by agent" columns={totalColumns('Agent')} rows={totalsBy(totals, 'byAgent')} />
      <Listing title="Totals by payee" columns={totalColumns('Payee')} rows={totalsBy(totals, 'byPayee')} />
      <Listing
        title="Payments without a decision"
        columns={UNDECIDED_COLUMNS}
        rows={report.outOfRegister ?? []}
        all={counts.outOfRegister}
      />
      <Listing
        title="Withdrawals and other movements"
        columns={MOVEMENT_COLUMNS}
        rows={report.movements}
        all={counts.movements}
      />
    </Panel>
  );
}
