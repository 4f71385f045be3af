import type { ReactNode } from 'react';
import type { Adjustment, PeriodClose, ReconciliationReport } from '#contracts';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { useMay } from '../shell/caller.js';
import { money, sentenceCase, when } from '../text/format.js';
import { RECONCILIATION_LABELS } from '../text/words.js';
import { Confirm, Download } from '../ui/buttons.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { VerdictBanner } from './verdict.js';

const COLUMNS: Column<PeriodClose>[] = [
  {
    name: 'Period',
    kind: 'wide',
    cell: ({ from, to, by, closedAt }) => (
      <>
        {when(from)} up to {when(to)}
        <small>
          Closed by <Quoted text={by.name} />, {when(closedAt)}
        </small>
      </>
    ),
  },
  { name: 'Verdict', kind: 'tight', cell: ({ verdict }) => <Badge {...RECONCILIATION_LABELS[verdict]} /> },
  {
    name: 'Report',
    kind: 'figure',
    cell: ({ id }) => (
      <Download path={`/v1/reconciliation/closes/${id}/report`} fileName={`${id}.json`}>
        Download
      </Download>
    ),
  },
];

const ADJUSTMENT_COLUMNS: Column<Adjustment>[] = [
  { name: 'When', kind: 'tight', cell: ({ at }) => when(at) },
  {
    name: 'Amount',
    kind: 'figure',
    cell: ({ amount, currency }) => <Quoted text={money(amount, currency)} />,
  },
  {
    name: 'What',
    kind: 'wide',
    cell: ({ subject, id }) => <Quoted text={`${sentenceCase(subject)} ${id}`} />,
  },
  { name: 'At the close', cell: ({ was }) => <Quoted text={was ?? 'Not listed'} /> },
  { name: 'Now', cell: ({ now }) => <Quoted text={now ?? 'Not listed'} /> },
];

/** A close cannot be undone, so it is not offered for the default period, which ends at this instant. */
export function Closes({
  report,
  isChosen,
}: {
  report?: ReconciliationReport;
  isChosen: boolean;
}): ReactNode {
  const pages = usePages<PeriodClose>('/v1/reconciliation/closes', { limit: 6 });
  const button =
    useMay('reconcile') &&
    report &&
    (isChosen ? (
      <CloseButton report={report} />
    ) : (
      <span className="muted">To close a period, choose its days above.</span>
    ));
  return (
    <Panel
      title="Closed periods"
      about="A close fixes a period's report and chains its hash in the ledger."
      actions={button}
    >
      <Paged from={pages} empty={<Empty title="No period has been closed" />}>
        {(items) => <Table columns={COLUMNS} rows={items} keyOf={byId} />}
      </Paged>
      {report && report.adjustments.length > 0 && (
        <>
          <h3>Changed since the close</h3>
          <Table columns={ADJUSTMENT_COLUMNS} rows={report.adjustments} />
        </>
      )}
    </Panel>
  );
}

function CloseButton({ report }: { report: ReconciliationReport }): ReactNode {
  const { from, to, timeZone } = report;
  return (
    <Confirm
      verb="Close this period"
      question={`Close ${when(from)} up to ${when(to)}?`}
      act={() => post('/v1/reconciliation/closes', { from, to, timeZone })}
    >
      <VerdictBanner of={report} />
      <p>This cannot be undone. What arrives later for the period is listed as an adjustment.</p>
    </Confirm>
  );
}
