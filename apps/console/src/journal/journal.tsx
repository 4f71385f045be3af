import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Journal as JournalReply, JournalBalance, JournalRow, JournalSummary } from '#contracts';
import { counted, grouped, money, RECONCILIATION_LABELS, sentenceCase, type Label } from '#words';
import { useResource } from '../api/use-resource.js';
import { PeriodFields, usePeriod, type Period } from '../reconciliation/period.js';
import { linkTo, listOf } from '../shell/address.js';
import { utcDay, when } from '../text/format.js';
import { Downloads } from '../ui/buttons.js';
import { Empty, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Banner, Lines } from '../ui/marks.js';
import { FirstOf, Table, type Column } from '../ui/table.js';

const ACCOUNTING: Readonly<Record<JournalRow['accountedFor'], Label>> = {
  decision: { tone: 'good', text: 'A decision' },
  expected: { tone: 'good', text: 'Expected' },
  accepted: { tone: 'good', text: 'Accepted' },
  explained: { tone: 'quiet', text: 'Explained' },
  unaccounted: { tone: 'bad', text: 'Nobody' },
  not_needed: { tone: 'quiet', text: 'Not needed' },
};

const SUM_COLUMNS: Column<Pick<JournalRow, 'gross' | 'fee' | 'net' | 'currency'>>[] = [
  { name: 'Gross', kind: 'figure', cell: ({ gross, currency }) => money(gross, currency) },
  {
    name: 'Fee',
    kind: 'figure',
    cell: ({ fee, currency }) => (fee === null ? 'Not known' : money(fee, currency)),
  },
  { name: 'Net', kind: 'figure', cell: ({ net, currency }) => <strong>{money(net, currency)}</strong> },
];
const TOTAL_COLUMNS: Column<JournalSummary['totals'][number]>[] = [
  { name: 'Currency', cell: ({ currency, count }) => `${currency}, ${counted(count, 'row')}` },
  ...SUM_COLUMNS,
];
const COLUMNS: Column<JournalRow>[] = [
  {
    name: 'Day',
    kind: 'tight',
    cell: ({ date, payment }) =>
      payment ? <Link to={linkTo('trace', payment)}>{utcDay(date)}</Link> : utcDay(date),
  },
  {
    name: 'Other party',
    kind: 'wide',
    cell: ({ counterparty, kind, status, invoice, paypalId, account }) => (
      <Lines
        main={counterparty ?? sentenceCase(kind)}
        under={[
          counterparty && sentenceCase(kind),
          account !== counterparty && account,
          status !== 'done' && status,
          invoice ?? paypalId,
        ]
          .filter(Boolean)
          .join(', ')}
      />
    ),
  },
  {
    name: 'Accounted for by',
    cell: (row) => (
      <Lines
        main={<Badge {...ACCOUNTING[row.accountedFor]} />}
        under={[row.agent, row.accountedBy, row.category].filter(Boolean).join(', ')}
      />
    ),
  },
  ...SUM_COLUMNS,
];

function doubtsIn({ gaps, unknownFees, fileOnlyRows }: JournalSummary): string {
  return [
    gaps > 0 && `PayPal's records leave ${counted(gaps, 'gap')} in this period, so rows may be missing.`,
    unknownFees > 0 && `The fee of ${counted(unknownFees, 'row')} is not known.`,
    fileOnlyRows > 0 && `A statement shows ${counted(fileOnlyRows, 'row')} that PayPal's search does not.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function Journal(): ReactNode {
  const period = usePeriod();
  const { query, days } = period;
  // Each reading passes over the whole period.
  const journal = useResource(
    query && API.reconciliation.journal({ query: { ...query, view: 'summary' } }),
    'never',
  );
  const refresh = query && (
    <button type="button" aria-disabled={journal.isFetching} onClick={journal.reload}>
      Refresh
    </button>
  );
  return (
    <Screen
      title="Journal"
      about="A row for each movement of money, for the books. Money out and fees are negative."
      actions={
        query && (
          <Downloads
            noun="journal"
            name={`journal-${days.from}-${days.to}`}
            callFor={(format) => API.reconciliation.journal({ query: { ...query, format } })}
          />
        )
      }
    >
      <Panel title="Totals" actions={refresh}>
        <PeriodFields of={period} />
        {(query ?? period.timeZone === undefined) && (
          <Loaded from={journal}>{(data) => <Totals of={data} period={period} />}</Loaded>
        )}
      </Panel>
      {journal.data?.summary && journal.data.items.length > 0 && (
        <Panel title={`Rows (${grouped(String(journal.data.summary.rows))})`}>
          <Table keptAs="rows" columns={COLUMNS} rows={journal.data.items} />
          <FirstOf
            shown={journal.data.items.length}
            all={journal.data.summary.rows}
            rest="The totals and the downloads have them all."
          />
        </Panel>
      )}
    </Screen>
  );
}

function BalanceNote({
  of: { result, checks },
  isInDoubt,
}: {
  of: JournalBalance;
  isInDoubt: boolean;
}): ReactNode {
  if (result === 'differs')
    return (
      <Banner tone="bad" title="The rows do not add up to the change in PayPal's balance">
        {checks
          .filter(({ change, net }) => change !== net)
          .map(({ from, to, currency, change, net }) => (
            <p key={`${from} ${currency}`}>
              From {when(from)} up to {when(to)} the balance changed by {money(change, currency)}, and the
              rows add up to {money(net, currency)}.
            </p>
          ))}
        <p>Read PayPal's records for this period again, and withdraw any file that is wrong.</p>
      </Banner>
    );
  if (isInDoubt) return null;
  return (
    <p className="muted">
      {result === 'agrees'
        ? "The rows add up to the change in PayPal's balance."
        : 'Not all rows could be checked against balances. PayPal gave none for this period, or a statement shows too few.'}
    </p>
  );
}

function Totals({
  of: { verdict, summary, balance },
  period,
}: {
  of: JournalReply;
  period: Period;
}): ReactNode {
  if (!summary) return null;
  const doubts = doubtsIn(summary);
  const days = period.isChosen ? { ...period.days, zone: period.timeZone } : {};
  return (
    <>
      <p>
        <Link to={listOf('reconciliation', days)}>The period's verdict</Link>:{' '}
        <Badge {...RECONCILIATION_LABELS[verdict]} />
      </p>
      {doubts && (
        <Banner tone="doubt" title="These totals need not equal the change in the balance">
          {doubts}
        </Banner>
      )}
      <BalanceNote of={balance} isInDoubt={doubts !== ''} />
      {summary.rows > 0 ? (
        <Table columns={TOTAL_COLUMNS} rows={summary.totals} />
      ) : (
        <Empty title="No movement is on record in this period" />
      )}
    </>
  );
}
