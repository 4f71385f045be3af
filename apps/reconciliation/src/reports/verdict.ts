import type { Gap, ReconciliationReport } from '#contracts';
import { DAY_MS, isoSpan, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';
import type { Counts } from './report-queries.js';

export interface Evidence {
  readonly counts: Counts;
  readonly gaps: readonly Span[];
  readonly waiting: number;
  /** Whether our own events of the period may not all have arrived. */
  readonly isBehind: boolean;
}

const SEARCH_LAG_MS = 3 * 3_600_000;
const SEARCH_HISTORY_MS = 3 * 365 * DAY_MS;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function doubtOf({ gaps, waiting, isBehind }: Evidence): string | undefined {
  if (gaps.length > 0)
    return `PayPal's records do not cover the whole period: it has ${counted(gaps.length, 'gap')}.`;
  if (isBehind) return "Reconciliation has not caught up with Outlay's own events. Ask again shortly.";
  return waiting > 0 ? `${counted(waiting, 'record')} cannot be judged yet. Ask again shortly.` : undefined;
}

/** An explanation settles any finding but one: money that left without a decision did so for good. */
export function verdictOf(evidence: Evidence): Pick<ReconciliationReport, 'verdict' | 'message'> {
  const { outOfRegister, openFindings } = evidence.counts;
  const doubt = doubtOf(evidence);
  if (outOfRegister > 0 || openFindings > 0) {
    const found = `Discrepancies: ${counted(outOfRegister, 'payment')} without a decision, and ${counted(openFindings, 'open finding')}.`;
    return { verdict: 'discrepancies', message: doubt ? `${found} There may be more. ${doubt}` : found };
  }
  if (doubt) return { verdict: 'not_verified', message: `Not verified. ${doubt}` };
  return {
    verdict: 'verified_zero',
    message: 'Verified: no money left the account without a decision in this period.',
  };
}

export function webhooksOf({ counts, waiting }: Evidence): ReconciliationReport['webhooks'] {
  const figures = { received: counts.webhooks, outOfRegister: counts.webhookOutOfRegister };
  if (counts.webhookFindings > 0) return { result: 'discrepancies', ...figures };
  if (counts.webhooks === 0) return { result: 'none_received', ...figures };
  return { result: waiting > 0 ? 'checking' : 'all_matched', ...figures };
}

export function basisOf(coverage: readonly Covered[]): string {
  const grounds = coverage.map(({ source, statementId, declaredBy, statesItsPeriod }) => {
    if (source === 'search') return "PayPal's own records, read by Transaction Search";
    return statesItsPeriod
      ? `PayPal's report ${statementId}, which states its own period and was uploaded by ${declaredBy}`
      : `The file ${statementId}, which ${declaredBy} declared complete`;
  });
  if (grounds.length === 0)
    return 'Nothing covers this period. Webhooks alone cannot show that no payment is missing.';
  return `${[...new Set(grounds)].join('. ')}.`;
}

export function gapOf(span: Span, now: number): Gap {
  const upload = 'import a statement of this period and declare it complete';
  const lag = span.to > now - SEARCH_LAG_MS ? " PayPal's search can be three hours behind." : '';
  const future = span.to > now ? 'Wait until the period has ended. ' : '';
  const remedy =
    span.from < now - SEARCH_HISTORY_MS
      ? `Search reaches back only three years, so ${upload}.`
      : `${future}Sync this period with PayPal, or ${upload}.${lag}`;
  return { ...isoSpan(span), remedy };
}
