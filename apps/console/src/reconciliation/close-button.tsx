import { useState, type ReactNode } from 'react';
import type { LedgerVerification, ReconciliationReport } from '#contracts';
import { get, messageOf, post } from '../api/http.js';
import { counted, when } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { VerdictBanner } from './verdict.js';

function doubtsAbout({ from, to, verdict, counts, gaps, closeGaps }: ReconciliationReport): string[] {
  const isUnjudged = counts.waiting > 0 || (verdict === 'not_verified' && gaps.length === 0);
  return [
    ...(counts.unaccounted > 0
      ? [`nobody accounts for ${counted(counts.unaccounted, 'payment')} without a decision`]
      : []),
    ...(isUnjudged ? ['some of its records are not judged yet'] : []),
    ...(counts.openFindings > 0 ? [`it has ${counted(counts.openFindings, 'open finding')}`] : []),
    ...(gaps.length > 0 ? [`PayPal's records leave ${counted(gaps.length, 'gap')} in it`] : []),
    ...closeGaps
      .filter((gap) => gap.to === from || gap.from === to)
      .map((gap) => `no close covers ${when(gap.from)} up to ${when(gap.to)}`),
  ];
}

function readLedgerDoubts(): Promise<string[]> {
  return get<LedgerVerification>('/v1/ledger/verify').then(
    ({ intact }) => (intact ? [] : ['the ledger is not intact']),
    (error: unknown) => [`the ledger could not be verified (${messageOf(error)})`],
  );
}

/** The dialog keeps the report as it was when it opened, and the close is refused if the verdict has changed since. */
export function CloseButton({ report }: { report: ReconciliationReport }): ReactNode {
  const [seen, setSeen] = useState(report);
  const [ledgerDoubts, setLedgerDoubts] = useState<string[]>();
  const { from, to, timeZone, verdict } = seen;
  const isAgain = report.closes.some((close) => close.from === report.from && close.to === report.to);
  const open = (): void => {
    setSeen(report);
    setLedgerDoubts(undefined);
    void readLedgerDoubts().then(setLedgerDoubts);
  };
  return (
    <Confirm
      verb={isAgain ? 'Close this period again' : 'Close this period'}
      question={`Close ${when(from)} up to ${when(to)}?`}
      onOpen={open}
      isWaiting={!ledgerDoubts}
      act={() => post('/v1/reconciliation/closes', { from, to, timeZone, expectedVerdict: verdict })}
    >
      <VerdictBanner of={seen} />
      <p>
        These are whole days in {timeZone}. A close cannot be undone
        {isAgain && ', and the earlier one is kept'}. What arrives later for the period is listed as an
        adjustment.
      </p>
      {[...doubtsAbout(seen), ...(ledgerDoubts ?? [])].map((doubt) => (
        <label key={doubt} className="check">
          <input type="checkbox" required />
          Close it although {doubt}
        </label>
      ))}
      {!ledgerDoubts && <p role="status">Verifying the ledger…</p>}
    </Confirm>
  );
}
