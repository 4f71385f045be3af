import type { Gap, ReconciliationReport } from '#contracts';
import { DAY_MS, holds, iso, isoSpan, merged, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';
import type { Counts } from './report-queries.js';

export interface Evidence {
  readonly counts: Counts;
  readonly gaps: readonly Span[];
  readonly waiting: number;
  readonly outflows: ReconciliationReport['outflows'];
  /** Whether our own events of the period may not all have arrived. */
  readonly isBehind: boolean;
  /** Time before the period that no record covers, and that counts towards the limits of its expected debits. */
  readonly gapsInLimits: readonly Span[];
}

const SEARCH_LAG_MS = 3 * 3_600_000;
const SEARCH_HISTORY_MS = 3 * 365 * DAY_MS;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const listed = (parts: readonly (string | false)[]): string =>
  new Intl.ListFormat('en').format(parts.filter((part) => part !== false));

function doubtOf({ gaps, waiting, isBehind }: Evidence): string | undefined {
  if (gaps.length > 0)
    return `PayPal's records do not cover the whole period: it has ${counted(gaps.length, 'gap')}.`;
  if (isBehind) return "Reconciliation has not caught up with Outlay's own events. Ask again shortly.";
  return waiting > 0 ? `${counted(waiting, 'record')} cannot be judged yet. Ask again shortly.` : undefined;
}

/** They are not payments, but whoever reads the verdict must hear of them. */
function outflowsOf({ outflows }: Evidence): string {
  const parts = outflows.map(({ kind, count, amount, currency }) => {
    const what = {
      withdrawal: counted(count, 'withdrawal'),
      reversal: `${counted(count, 'chargeback')} or reversal${count === 1 ? '' : 's'}`,
      unknown: counted(count, 'explained debit'),
    }[kind];
    return `${what} of ${amount} ${currency}${count === 1 ? '' : ' in all'}`;
  });
  return parts.length === 0 ? '' : ` Money also left as ${listed(parts)}.`;
}

function limitWarningOf({ gapsInLimits: gaps }: Evidence): string {
  const [first, last] = [gaps[0], gaps.at(-1)];
  if (!first || !last) return '';
  return ` Warning: The limits of expected payments also count ${iso(first.from)} up to ${iso(last.to)}, which PayPal's records do not cover in full, so they may have been used up.`;
}

function discrepanciesIn({
  unaccounted,
  outOfRegister,
  unaccountedWithdrawals,
  openFindings,
}: Counts): string {
  const rest = unaccounted < outOfRegister ? ` (besides ${outOfRegister - unaccounted} accounted for)` : '';
  const withdrawals =
    unaccountedWithdrawals > 0
      ? `, ${counted(unaccountedWithdrawals, 'withdrawal')} that nobody expected or accepted`
      : '';
  return `Discrepancies: ${counted(unaccounted, 'payment')} without a decision${rest}${withdrawals}, and ${counted(openFindings, 'open finding')}.`;
}

function excusesIn({ accountedFor, explained }: Counts): string {
  return listed([
    accountedFor > 0 &&
      `${counted(accountedFor, 'debit')} had no decision, and ${accountedFor === 1 ? 'it' : 'each'} was expected or accepted by a named person`,
    explained > 0 &&
      `${explained === 1 ? '1 debit or difference rests' : `${explained} debits or differences rest`} on a named person's explanation`,
  ]);
}

/** A zero is verified only where nobody had to excuse anything that left. */
export function verdictOf(evidence: Evidence): Pick<ReconciliationReport, 'verdict' | 'message'> {
  const { counts } = evidence;
  const doubt = doubtOf(evidence);
  const others = outflowsOf(evidence);
  if (counts.unaccounted + counts.unaccountedWithdrawals + counts.openFindings > 0)
    return {
      verdict: 'discrepancies',
      message: `${discrepanciesIn(counts)}${doubt ? ` There may be more. ${doubt}` : ''}${others}`,
    };
  if (doubt) return { verdict: 'not_verified', message: `Not verified. ${doubt}${others}` };
  if (counts.accountedFor + counts.explained > 0)
    return {
      verdict: 'accounted_for',
      message: `Accounted for: ${excusesIn(counts)}.${others}${limitWarningOf(evidence)}`,
    };
  const claim = others ? 'no payment was made' : 'no money left the account';
  return {
    verdict: 'verified_zero',
    message: `Verified: ${claim} without a decision in this period.${others}`,
  };
}

export function webhooksOf({ counts, waiting }: Evidence): ReconciliationReport['webhooks'] {
  const figures = {
    received: counts.webhooks,
    fromEventList: counts.listedWebhooks,
    outOfRegister: counts.webhookOutOfRegister,
  };
  if (counts.webhookFindings > 0) return { result: 'discrepancies', ...figures };
  if (counts.webhooks === 0) return { result: 'none_received', ...figures };
  return { result: waiting > 0 ? 'checking' : 'all_matched', ...figures };
}

/** A report dates a row by its completion and a download by its start, so one that was pending in between is in neither. */
function seamWarnings(coverage: readonly Covered[], all: readonly Covered[]): string[] {
  const touches = (at: number): boolean =>
    coverage.some(({ source, from, to }) => source === 'statement' && from <= at && at <= to);
  const reports = merged(all.filter(({ statesItsPeriod }) => statesItsPeriod));
  const downloads = all.filter(({ source, statesItsPeriod }) => source === 'statement' && !statesItsPeriod);
  return reports
    .filter(({ to }) => touches(to) && downloads.some((download) => holds(download, to)))
    .map(
      ({ to }) =>
        ` Warning: reports end and a download goes on at ${iso(to)}, so a payment that was pending then may be in neither.`,
    );
}

/** `coverage` is the period's part of `all`. */
export function basisOf(coverage: readonly Covered[], all: readonly Covered[] = coverage): string {
  const grounds = coverage.map(({ source, statementId, declaredBy, statesItsPeriod }) => {
    if (source === 'search') return "PayPal's own records, read by Transaction Search";
    return statesItsPeriod
      ? `PayPal's report ${statementId}, which states its own period and was uploaded by ${declaredBy}`
      : `The file ${statementId}, which ${declaredBy} declared complete`;
  });
  if (grounds.length === 0)
    return 'Nothing covers this period. Webhooks alone cannot show that no payment is missing.';
  const warnings = coverage.flatMap(({ statementId, warnings = [] }) =>
    warnings.map((text) => ` Warning about ${statementId}: ${text}`),
  );
  return `${[...new Set(grounds)].join('. ')}.${[...new Set(warnings), ...seamWarnings(coverage, all)].join('')}`;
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
