import { useState, type ReactNode } from 'react';
import type { ReconciliationReport, SyncResult } from '#contracts';
import { post, withQuery } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { SLOW_MS, useResource } from '../api/use-resource.js';
import { goTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { counted, localDay, when } from '../text/format.js';
import { Download } from '../ui/buttons.js';
import { binderOf, Form, TextField } from '../ui/fields.js';
import { Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Banner, Failure, Quoted } from '../ui/marks.js';
import { Closes, FORMATS } from './closes.js';
import { Findings } from './findings.js';
import { Statements } from './statements.js';
import { Timeline } from './timeline.js';
import { Types } from './types.js';
import { Upload } from './upload.js';
import { useZone } from './use-zone.js';
import { VerdictBanner, VerdictFacts } from './verdict.js';

/** Whole days, of which both count. Without them it is this month up to now. */
type Days = Record<'from' | 'to', string>;

function daysOfMonth(monthsAgo: number, zone: string | undefined): Days {
  // Today as that zone has it, which at the turn of a month is not the browser's.
  const now = new Date(new Date().toLocaleDateString('en-US', { timeZone: zone || undefined }));
  const dayIn = (month: number, day: number): string =>
    localDay(new Date(now.getFullYear(), now.getMonth() - month, day));
  return { from: dayIn(monthsAgo, 1), to: monthsAgo === 0 ? localDay(now) : dayIn(monthsAgo - 1, 0) };
}

export function Reconciliation({ query }: { query: URLSearchParams }): ReactNode {
  const days = { from: query.get('from') ?? '', to: query.get('to') ?? '' };
  const timeZone = useZone();
  const reportPath = (more: object): string =>
    withQuery('/v1/reconciliation', { ...days, timeZone, ...more });
  const report = useResource<ReconciliationReport>(
    timeZone === undefined ? undefined : reportPath({ view: 'summary' }),
    SLOW_MS,
  );
  const shown = days.from ? days : daysOfMonth(0, timeZone);
  const mayReconcile = useMay('reconcile');
  const downloads = Object.entries(FORMATS).map(([format, name]) => (
    <Download
      key={format}
      path={reportPath({ format })}
      fileName={`reconciliation-${shown.from}-${shown.to}.${format}`}
    >{`${name} report`}</Download>
  ));
  return (
    <Screen
      title="Reconciliation"
      about="Did anything leave the PayPal account without a decision?"
      actions={downloads}
    >
      <Panel title="Verdict">
        <PeriodForm key={`${query.toString()} ${shown.to}`} days={shown} timeZone={timeZone} />
        <Loaded from={report}>
          {(data) => (
            <>
              <VerdictBanner of={data} />
              <VerdictFacts of={data} />
            </>
          )}
        </Loaded>
      </Panel>
      {report.data && <CoveragePanel report={report.data} isChosen={days.from !== ''} />}
      <Findings />
      {mayReconcile && timeZone !== undefined && <Upload timeZone={timeZone} />}
      <Statements />
      <Types />
      <Closes report={report.data} isChosen={days.from !== ''} />
    </Screen>
  );
}

function PeriodForm({ days, timeZone }: { days: Days; timeZone: string | undefined }): ReactNode {
  const [draft, setDraft] = useState(days);
  const bind = binderOf(draft, setDraft);
  return (
    <Form className="period" onSubmit={() => goTo(withQuery('#/reconciliation', draft))}>
      <TextField label="From" type="date" required {...bind('from')} />
      <TextField label="To" type="date" required min={draft.from} {...bind('to')} />
      <button>Show</button>
      <a href="#/reconciliation">This month</a>
      <a href={withQuery('#/reconciliation', daysOfMonth(1, timeZone))}>Last month</a>
      {timeZone && <small>Days in {timeZone}</small>}
    </Form>
  );
}

function CoveragePanel({ report, isChosen }: { report: ReconciliationReport; isChosen: boolean }): ReactNode {
  const sync = useAction<SyncResult>();
  const path = withQuery('/v1/reconciliation/sync', isChosen ? { from: report.from, to: report.to } : {});
  const button = useMay('reconcile') && (
    <button type="button" aria-disabled={sync.isBusy} onClick={() => sync.run(() => post(path))}>
      {sync.isBusy ? 'Reading…' : "Read PayPal's records now"}
    </button>
  );
  const { result } = sync;
  return (
    <Panel
      title="Coverage"
      about="A zero is verified only where PayPal's records cover every moment."
      actions={button}
    >
      <Failure of={sync} />
      {result && (
        <Banner
          role="status"
          tone={result.problems.length > 0 ? 'doubt' : 'moving'}
          title={`Read ${counted(result.rows, 'record')}`}
        >
          {result.coveredUntil && <p>PayPal's search reaches up to {when(result.coveredUntil)}.</p>}
          {result.problems.map((problem) => (
            <p key={problem}>
              <Quoted text={problem} />
            </p>
          ))}
        </Banner>
      )}
      <Timeline of={report} />
    </Panel>
  );
}
