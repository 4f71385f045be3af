import type { ReactNode } from 'react';
import { API } from '#api';
import type { ReconciliationReport, SyncResult } from '#contracts';
import { counted } from '#words';
import { post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { SLOW_MS, useResource } from '../api/use-resource.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Downloads } from '../ui/buttons.js';
import { Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Banner, Failure, Quoted } from '../ui/marks.js';
import { Closes } from './closes.js';
import { Findings } from './findings.js';
import { MoneyPanel } from './money.js';
import { PeriodFields, usePeriod } from './period.js';
import { Statements } from './statements.js';
import { Timeline } from './timeline.js';
import { Types } from './types.js';
import { Upload } from './upload.js';
import { VerdictBanner, VerdictFacts } from './verdict.js';

export function Reconciliation(): ReactNode {
  const period = usePeriod();
  const { query, days, isChosen, timeZone } = period;
  const report = useResource(
    query && API.reconciliation.report({ query: { ...query, view: 'summary' } }),
    SLOW_MS,
  );
  const mayReconcile = useMay('reconcile');
  const downloads = query && (
    <Downloads
      noun="report"
      name={`reconciliation-${days.from}-${days.to}`}
      callFor={(format) => API.reconciliation.report({ query: { ...query, format } })}
    />
  );
  return (
    <Screen
      title="Reconciliation"
      about="Did anything leave the PayPal account without a decision?"
      actions={downloads}
    >
      <Panel title="Verdict">
        <PeriodFields of={period} />
        {(query ?? timeZone === undefined) && (
          <Loaded from={report}>
            {(data) => (
              <>
                <VerdictBanner of={data} />
                <VerdictFacts of={data} />
              </>
            )}
          </Loaded>
        )}
      </Panel>
      {report.data && <MoneyPanel of={report.data} />}
      {query && <Findings period={{ ...days, timeZone }} />}
      {report.data && <CoveragePanel report={report.data} isChosen={isChosen} />}
      {mayReconcile && timeZone !== undefined && <Upload timeZone={timeZone} />}
      <Statements />
      <Types />
      <Closes report={report.data} isChosen={isChosen} />
    </Screen>
  );
}

function CoveragePanel({ report, isChosen }: { report: ReconciliationReport; isChosen: boolean }): ReactNode {
  const sync = useAction<SyncResult>();
  const call = API.reconciliation.sync({
    query: isChosen ? { from: report.from, to: report.to } : { timeZone: report.timeZone },
  });
  const button = useMay('reconcile') && (
    <button type="button" aria-disabled={sync.isBusy} onClick={() => sync.run(() => post(call))}>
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
