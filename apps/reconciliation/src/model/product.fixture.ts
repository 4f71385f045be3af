import { ACCOUNTABLE_KINDS } from '#contracts';
import { toCents } from '#money';
import { allocate } from '../matching/allocation.js';
import { peopleToAccept } from '../matching/debits.js';
import { judge } from '../matching/judge.js';
import type { PaymentRecord, SourcedObservation } from '../matching/records.js';
import { countFindings } from '../reports/finding-counts.js';
import { withoutBrokenSeams } from '../reports/seams.js';
import { basisOf, verdictOf } from '../reports/verdict.js';
import { DAY_MS, gapsIn, holds, overlapOf } from '../spans.js';
import { readDelivery } from '../webhooks/delivery.js';
import { decimal, type Decision } from './account.fixture.js';
import type { Answer, History } from './oracle.fixture.js';
import { webhookBody } from './search-view.fixture.js';
import type { Sources } from './sources.fixture.js';

// The product's own rules, with their records in memory in place of the tables.

function observed(source: SourcedObservation['source'], row): SourcedObservation {
  const relatedId = source === 'webhook' || row.kind === 'reversal' ? row.relatedId : null;
  return {
    ...row,
    source,
    at: Date.parse(row.at),
    paymentId: row.paymentId ?? null,
    relatedId: relatedId ?? null,
  };
}

function recordOf(decision: Decision): PaymentRecord {
  const {
    id,
    rail,
    account,
    cents,
    currency,
    at,
    outcome,
    paidAt = null,
    transferId = null,
    itemId = null,
  } = decision;
  const terms = { amount: decimal(cents, currency), currency, rail, account };
  const isResolved = decision.isByHand ?? false;
  return {
    id,
    decision: 'approved',
    decidedAt: at,
    ...terms,
    outcome,
    paidAt,
    transferId,
    itemId,
    isResolved,
    isEscalated: false,
  };
}

/** The candidates that are expected or accepted. */
function accountedFor({ account, accepted }: History, candidates, observations): Set<unknown> {
  const debits = candidates
    .filter(({ kind }) => ACCOUNTABLE_KINDS.includes(kind))
    .map((candidate) => {
      const [{ reference, variant }, cents] = [candidate, toCents(candidate.amount)];
      const records = observations
        .filter(({ transactionId }) => transactionId === reference)
        .map((seen) => ({ name: null, ...seen, isSameAmount: toCents(seen.amount) === -cents }));
      const isUnderOurId = account.decisions.some(({ transferId }) => transferId === reference);
      return { ...candidate, candidate, findingId: variant, cents, records, isUnderOurId };
    });
  const expectations = account.expected.map(({ cents, maxCount, ...terms }) => ({
    id: terms.counterparty,
    from: 0,
    to: Infinity,
    terms: { ...terms, maxPerPayment: decimal(cents, terms.currency), limits: [{ maxCount }] },
  }));
  const covered = allocate(expectations as never, debits);
  const isAccepted = (debit) =>
    accepted.includes(debit.reference) &&
    peopleToAccept(debit) <= (account.acceptedAlone.includes(debit.reference) ? 1 : 2);
  return new Set(
    debits.flatMap((debit) => (covered.has(debit.findingId) || isAccepted(debit) ? debit.candidate : [])),
  );
}

/** What Outlay answers for each of the history's periods. */
export function answersTo(history: History, { records, files, covered }: Sources): Answer[] {
  const { account, webhooks, periods } = history;
  const observations = [
    ...[...records.rows.values()].map((row) => observed('search', row)),
    ...files.flatMap(({ rows }) => rows.map((row) => observed('statement', row))),
    ...webhooks.map((event) => observed('webhook', readDelivery(webhookBody(event), '').sighting)),
  ];
  const { candidates, undecided } = judge({
    payments: account.decisions.map(recordOf),
    observations,
    inFlight: [],
    covered,
    now: account.now,
    stuckAfterMs: DAY_MS,
  });
  const accounted = accountedFor(history, candidates, observations);
  const statusOf = (finding) =>
    accounted.has(finding)
      ? 'accepted'
      : account.explained.includes(finding.reference)
        ? 'explained'
        : 'open';
  const sound = withoutBrokenSeams(covered);
  return periods.map((period) => {
    const counts = countFindings(
      candidates
        .filter(({ at }) => holds(period, at))
        .map((finding) => ({ kind: finding.kind, status: statusOf(finding), isByWebhook: false, count: 1 })),
    );
    const waiting = undecided.filter(({ at }) => holds(period, at)).length;
    const { verdict } = verdictOf({
      counts,
      gaps: gapsIn(period, sound),
      waiting,
      isBehind: false,
      gapsInLimits: [],
      outflows: [],
    } as never);
    return {
      verdict,
      basis: basisOf(
        sound.filter((source) => overlapOf(source, period)),
        sound,
      ),
    };
  });
}
