import type { ReactNode } from 'react';
import { API } from '#api';
import type { Adjustment, PeriodClose, ReconciliationReport } from '#contracts';
import { counted, money, RECONCILIATION_LABELS, sentenceCase } from '#words';
import { usePages } from '../api/use-pages.js';
import { SLOW_MS } from '../api/use-resource.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Downloads } from '../ui/buttons.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { CloseButton } from './close-button.js';

const COLUMNS: Column<PeriodClose>[] = [
  {
    name: 'Period',
    kind: 'wide',
    cell: ({ from, to, timeZone, by, closedAt, gapBefore }) => (
      <>
        {when(from)} up to {when(to)}
        <small>
          Closed by <Quoted text={by.name} />, {when(closedAt)}, in days of {timeZone}
        </small>
        {gapBefore && (
          <small>
            <Badge tone="doubt" text="Gap" /> No close covers {when(gapBefore.from)} up to{' '}
            {when(gapBefore.to)}
          </small>
        )}
      </>
    ),
  },
  { name: 'Verdict', cell: (close) => <CloseVerdict of={close} /> },
  {
    name: 'Report',
    kind: 'figure',
    cell: ({ id }) => (
      <Downloads name={id} callFor={(format) => API.closes.report({ id, query: { format } })} />
    ),
  },
];

/** A verdict keeps its colour only while the close stands. */
function CloseVerdict({
  of: { verdict, verdictNow, stands, replacedBy, adjustments },
}: {
  of: PeriodClose;
}): ReactNode {
  const [then, now] = [RECONCILIATION_LABELS[verdict], RECONCILIATION_LABELS[verdictNow]];
  if (stands)
    return (
      <>
        <Badge {...then} />
        <small>Still stands</small>
      </>
    );
  const changes = adjustments === null ? 'its report was lost' : counted(adjustments, 'adjustment');
  return (
    <>
      <Badge
        {...(replacedBy
          ? { tone: 'quiet', text: 'Closed again' }
          : { tone: 'doubt', text: 'No longer stands' })}
      />
      <small>
        Closed as: {then.text}.{!replacedBy && ` Now: ${now.text}; ${changes}.`}
      </small>
    </>
  );
}

const ADJUSTMENT_COLUMNS: Column<Adjustment>[] = [
  { name: 'When', kind: 'tight', cell: ({ at }) => when(at) },
  {
    name: 'Amount',
    kind: 'figure',
    cell: ({ to, amount, currency }) => !to && <Quoted text={money(amount, currency)} />,
  },
  {
    name: 'What',
    kind: 'wide',
    cell: ({ subject, id, to }) => (
      <Quoted text={to ? `${sentenceCase(subject)} up to ${when(to)}` : `${sentenceCase(subject)} ${id}`} />
    ),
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
  const pages = usePages(API.closes.list({ query: { limit: 6 } }), SLOW_MS);
  const button =
    useMay('reconcile') &&
    report &&
    !report.closes.some(({ stands }) => stands) &&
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
