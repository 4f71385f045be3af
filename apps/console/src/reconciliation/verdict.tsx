import type { ReactNode } from 'react';
import type { ReconciliationReport } from '#contracts';
import { grouped, RECONCILIATION_LABELS, withMoney } from '#words';
import { when } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Banner, Quoted } from '../ui/marks.js';

const WEBHOOK_RESULTS: Readonly<Record<ReconciliationReport['webhooks']['result'], string>> = {
  none_received: 'None received',
  checking: 'Being checked',
  all_matched: 'All matched',
  discrepancies: 'Discrepancies',
};

export function VerdictBanner({
  of: { verdict, message, from, to, gaps },
}: {
  of: ReconciliationReport;
}): ReactNode {
  const { tone, text } = RECONCILIATION_LABELS[verdict];
  // The message may open with the verdict, which the title has said.
  const cause = message.replace(new RegExp(`^${text}[.:] (.)`, 'i'), (_, first: string) =>
    first.toUpperCase(),
  );
  // The running month always ends in a gap, because PayPal's search lags. Where it begins is what a reader needs.
  const [gap] = gaps;
  const coveredUntil = gap && gap.from !== from && gap.to === to && gap.from;
  return (
    <Banner tone={tone} title={text}>
      <Quoted text={withMoney(cause)} />
      {coveredUntil && ` It is covered up to ${when(coveredUntil)}.`}
    </Banner>
  );
}

export function VerdictFacts({ of: report }: { of: ReconciliationReport }): ReactNode {
  const { counts, outOfRegister, gaps } = report;
  const figure = (count: number): string => grouped(String(count));
  return (
    <>
      <Facts
        across
        of={{
          'Paid without a decision':
            outOfRegister === null
              ? 'Not known'
              : `${gaps.length > 0 ? 'At least ' : ''}${figure(counts.outOfRegister)}`,
          'Accounted for': counts.accountedFor > 0 && figure(counts.accountedFor),
          Explained: counts.explained > 0 && figure(counts.explained),
          'Approved payments': figure(counts.payments),
          'Confirmed by PayPal': figure(counts.matched),
          Failed: counts.failed > 0 && figure(counts.failed),
          'Not settled yet': counts.unsettled > 0 && figure(counts.unsettled),
          'Missing at PayPal': counts.missing > 0 && figure(counts.missing),
          'Open findings': figure(counts.openFindings),
          'Records not judged yet': counts.waiting > 0 && figure(counts.waiting),
          "Our own app's webhooks": WEBHOOK_RESULTS[report.webhooks.result],
        }}
      />
      <Facts
        of={{
          Period: `${when(report.from)} up to ${when(report.to)}`,
          Account: <Quoted text={`${report.account} (${report.environment})`} />,
          Basis: <Quoted text={report.basis} />,
        }}
      />
    </>
  );
}
