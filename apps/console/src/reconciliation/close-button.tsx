import type { ReactNode } from 'react';
import { API } from '#api';
import type { LedgerVerification, PeriodClose, ReconciliationReport } from '#contracts';
import { counted } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useResource, type Resource } from '../api/use-resource.js';
import { useIsMe } from '../shell/caller.js';
import { when } from '../text/format.js';
import { DialogButton } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import type { Receipt } from '../ui/receipt.js';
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

function ledgerDoubts({ data, error }: Resource<LedgerVerification>): string[] {
  if (data) return data.intact ? [] : ['the ledger is not intact'];
  return error ? [`the ledger could not be verified (${error.message})`] : [];
}

/** The dialog keeps the report as it was when it opened, and the close is refused if the verdict has changed since. */
export function CloseButton({ report }: { report: ReconciliationReport }): ReactNode {
  const isAgain = report.closes.some((close) => close.from === report.from && close.to === report.to);
  const verb = isAgain ? 'Close this period again' : 'Close this period';
  return (
    <DialogButton verb={verb}>
      <Closing verb={verb} report={report} isAgain={isAgain} />
    </DialogButton>
  );
}

function Closing({
  verb,
  report,
  isAgain,
}: {
  verb: string;
  report: ReconciliationReport;
  isAgain: boolean;
}): ReactNode {
  const { from, to, timeZone, verdict, closes } = report;
  const ledger = useResource(API.ledger.verify(), 'never');
  const isVerifying = !ledger.data && !ledger.error;
  const isMe = useIsMe();
  const span = `${when(from)} up to ${when(to)}`;
  const close = async (): Promise<Receipt> => {
    const isMine = (each: PeriodClose): boolean =>
      each.from === from && each.to === to && isMe(each.by) && !closes.some(({ id }) => id === each.id);
    const body = { from, to, timeZone, expectedVerdict: verdict };
    await orReadBack<unknown>(post(API.closes.close({ body })), async () =>
      (await get(API.closes.list({ query: { limit: 50 } }))).items.some(isMine),
    );
    return { title: `You closed ${span}` };
  };
  return (
    <Question verb={verb} question={`Close ${span}?`} isBlocked={isVerifying} act={close}>
      <VerdictBanner of={report} />
      <p>
        These are whole days in {timeZone}. A close cannot be undone
        {isAgain && ', and the earlier one is kept'}. What arrives later for the period is listed as an
        adjustment.
      </p>
      {[...doubtsAbout(report), ...ledgerDoubts(ledger)].map((doubt) => (
        <label key={doubt} className="check">
          <input type="checkbox" required />
          Close it although {doubt}
        </label>
      ))}
      {isVerifying && <p role="status">Verifying the ledger…</p>}
    </Question>
  );
}
