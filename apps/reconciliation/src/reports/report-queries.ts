import type {
  CurrencyTotals,
  ExpectedTerms,
  Finding,
  Money,
  Movement,
  OutOfRegister,
  ReconciliationReport,
  ReportedPayment,
} from '#contracts';
import { readValues, type Sql } from '#eventing';
import { findingsView } from '../findings/finding-view.js';
import { iso, type Span } from '../spans.js';
import { COUNTED_LOADS } from '../store/book-rows.js';
import { epochMs, instant } from '../store/lists.js';
import { spelled, totalsOf, type Subtotal } from './totals.js';
import { countFindings, type FindingCounts, type FindingGroup } from './finding-counts.js';

const IN_PERIOD = 'at >= $1 AND at < $2';
const APPROVED = `payments LEFT JOIN matches ON payment_id = id WHERE decision = 'approved' AND ${IN_PERIOD}`;
const LIVE_FINDINGS = `${IN_PERIOD} AND closed_at IS NULL`;
const IS_ACCOUNTED = `status IN ('accepted', 'expected')`;

/** Rows of any source that are not outgoing payments, each once. Search's code overrules a file's name for the kind. */
const MOVEMENTS = `
  SELECT * FROM (
    SELECT DISTINCT ON (transaction_id, amount, currency) * FROM classed_rows
    WHERE load_id = ANY(${COUNTED_LOADS}) AND ${IN_PERIOD} AND state <> 'failed'
    ORDER BY transaction_id, amount, currency, kind <> 'payment', load_id <> 0, kind IN ('hold', 'memo'), kind = 'unknown', load_id
  ) AS distinct_rows WHERE kind <> 'payment' OR amount >= 0`;

/** A person's word on its type's name is all that keeps it from being a finding. */
const IS_CLASSED_HARMLESS = `stored_kind = 'unknown' AND amount < 0 AND kind NOT IN ('unknown', 'withdrawal')`;

export type Counts = Omit<ReconciliationReport['counts'], 'waiting'> &
  FindingCounts &
  Record<'webhooks' | 'listedWebhooks', number>;

/** The parts of a report. Use it in a transaction with one snapshot, so that they agree. */
export class ReportQueries {
  private readonly bounds: readonly string[];

  constructor(
    private readonly sql: Sql,
    { from, to }: Span,
  ) {
    this.bounds = [iso(from), iso(to)];
  }

  async counts(): Promise<Counts> {
    const [counts] = await this.sql.query<Omit<Counts, keyof FindingCounts> & { classed: number }>(
      `SELECT * FROM
         (SELECT count(*)::int AS payments, count(payment_id)::int AS matched,
            count(*) FILTER (WHERE outcome IN ('failed', 'expired', 'returned'))::int AS failed,
            count(*) FILTER (WHERE is_unsettled)::int AS unsettled,
            (SELECT count(DISTINCT subject)::int FROM findings WHERE kind = 'absent_at_paypal' AND ${LIVE_FINDINGS}) AS missing
          FROM ${APPROVED}) AS approved,
         (SELECT count(*)::int AS movements, count(*) FILTER (WHERE ${IS_CLASSED_HARMLESS})::int AS classed
          FROM (${MOVEMENTS}) AS listed) AS moved,
         (SELECT count(*)::int AS webhooks,
            count(*) FILTER (WHERE transmission_hash IS NULL)::int AS "listedWebhooks"
          FROM webhooks WHERE ${IN_PERIOD}) AS heard`,
      this.bounds,
    );
    const { classed, ...others } = counts as NonNullable<typeof counts>;
    const groups = await this.sql.query<FindingGroup>(
      `SELECT kind, status, EXISTS (SELECT FROM webhooks WHERE transaction_id = reference) AS "isByWebhook", count(*)::int AS count
       FROM findings WHERE ${LIVE_FINDINGS} GROUP BY 1, 2, 3`,
      this.bounds,
    );
    const found = countFindings(groups);
    return { ...others, ...found, explained: found.explained + classed };
  }

  /** Open ones first, so that a shortened list shows what needs a person. */
  findings(limit: number, goLive: number): Promise<Finding[]> {
    return this.items(
      `${findingsView(goLive)} WHERE ${LIVE_FINDINGS} AND (status <> 'expected' OR kind <> 'out_of_register')
       ORDER BY status = 'open' DESC, ${IS_ACCOUNTED}, at, id LIMIT $3`,
      limit,
    );
  }

  /** Likewise those first that nobody accounts for. */
  async outOfRegister(limit: number, goLive: number): Promise<OutOfRegister[]> {
    const findings = await this.items<Finding>(
      `${findingsView(goLive)} WHERE ${LIVE_FINDINGS} AND kind = 'out_of_register' ORDER BY ${IS_ACCOUNTED}, at, id LIMIT $3`,
      limit,
    );
    return findings.map(({ id, at, amount, currency, ...finding }) => ({
      reference: finding.reference ?? '',
      at,
      amount,
      currency,
      counterparty: finding.counterparty ?? null,
      sources: finding.sources,
      beforeGoLive: finding.beforeGoLive,
      findingId: id,
      explanation: finding.explanation?.note,
      accountedFor: finding.accountedFor,
    }));
  }

  outOfRegisterTotals(): Promise<{ currency: string; count: number; amount: string }[]> {
    return this.withAmounts(
      `SELECT currency, count(*)::int AS count, sum(amount::numeric) AS amount FROM findings
       WHERE ${LIVE_FINDINGS} AND kind = 'out_of_register' GROUP BY currency ORDER BY currency`,
    );
  }

  /** A paid order that covered books lack was paid from another account. */
  payments(limit: number, covered: readonly Span[]): Promise<ReportedPayment[]> {
    return this.items(
      `SELECT json_strip_nulls(json_build_object('id', id, 'at', ${instant('at')}, 'status', coalesce(outcome, 'approved'),
         'match', CASE
           WHEN rail = 'order' AND outcome = 'paid' AND is_in_books IS NOT TRUE AND EXISTS (
             SELECT FROM unnest($4::timestamptz[], $5::timestamptz[]) AS span (from_at, to_at)
             WHERE from_at <= decided_at AND at < to_at) THEN 'other_account'
           WHEN payment_id IS NULL THEN 'unmatched' ELSE 'matched' END,
         'amount', amount, 'currency', currency, 'agent', agent, 'task', task, 'mandateId', mandate_id,
         'approver', approver, 'payeeId', payee_id, 'payeeName', payee_name, 'rail', rail,
         'paypalId', coalesce(transaction_id, transfer_id, item_id), 'fee', fee)) AS item
       FROM ${APPROVED} ORDER BY at, id LIMIT $3`,
      limit,
      covered.map(({ from }) => iso(from)),
      covered.map(({ to }) => iso(to)),
    );
  }

  async totals(): Promise<CurrencyTotals[]> {
    const rows = await this.sql.query<Subtotal>(
      `SELECT currency, agent, payee_name AS "payeeName", payee_id AS "payeeId", account, count(*)::int AS count, sum(amount::numeric)
       FROM payments WHERE decision = 'approved' AND outcome = 'paid' AND ${IN_PERIOD}
       GROUP BY GROUPING SETS ((currency), (currency, agent), (currency, payee_name, payee_id, account))
       ORDER BY currency, sum DESC, agent, payee_name, payee_id, account`,
      this.bounds,
    );
    return totalsOf(rows);
  }

  refusals(): Promise<ReconciliationReport['refusals']> {
    return this.sql.query(
      `SELECT rule, count(*)::int AS count FROM payments WHERE rule IS NOT NULL AND ${IN_PERIOD} GROUP BY rule ORDER BY 2 DESC, 1`,
      this.bounds,
    );
  }

  movements(limit: number): Promise<Movement[]> {
    return this.withAmounts(
      `SELECT transaction_id AS reference, ${instant('at')} AS at, kind, amount, currency, description
       FROM (${MOVEMENTS} ORDER BY at, transaction_id, amount LIMIT $3) AS listed`,
      limit,
    );
  }

  outflows(): Promise<ReconciliationReport['outflows']> {
    return this.withAmounts(
      // A deposit that is a debit was taken back.
      `SELECT replace(kind, 'funding', 'reversal') AS kind, currency, count(*)::int AS count, -sum(amount) AS amount
       FROM (${MOVEMENTS}) AS listed
       WHERE amount < 0 AND (kind IN ('withdrawal', 'reversal', 'funding') OR kind = 'unknown' AND transaction_id IN (
         SELECT subject FROM findings WHERE findings.kind = 'unknown_debit' AND status NOT IN ('open', 'closed') AND ${IN_PERIOD}))
       GROUP BY 1, 2 ORDER BY 1 DESC, 2`,
    );
  }

  /** Each expected payment that covers a debit of the period, with the time of the first. */
  firstUses(): Promise<{ terms: ExpectedTerms; at: number }[]> {
    return this.sql.query(
      `SELECT terms, ${epochMs('min(at)')} AS at FROM findings JOIN expected_payments ON expected_payments.id = expected_id
       WHERE status = 'expected' AND ${IN_PERIOD} GROUP BY expected_payments.id`,
      this.bounds,
    );
  }

  /** Changes whenever something does that an adjustment could tell of. */
  async digest(): Promise<string> {
    const [digest = ''] = await this.items<string>(
      `SELECT concat(count(*), ' ', sum(hashtextextended(entry, 0))) AS digest FROM (
         SELECT concat_ws(' ', id, outcome) AS entry FROM ${APPROVED}
         UNION ALL SELECT concat_ws(' ', id, status, expected_id, acceptance) FROM findings WHERE ${LIVE_FINDINGS}
         UNION ALL SELECT concat_ws(' ', transaction_id, amount, currency, kind) FROM (${MOVEMENTS}) AS listed
       ) AS entries`,
    );
    return digest;
  }

  private async withAmounts<Row extends Money>(text: string, ...more: unknown[]): Promise<Row[]> {
    const rows = await this.sql.query<Row>(text, [...this.bounds, ...more]);
    return rows.map((row) => ({ ...row, amount: spelled(row.amount, row.currency) }));
  }

  private items<Item>(text: string, ...more: unknown[]): Promise<Item[]> {
    return readValues<Item>(this.sql, text, [...this.bounds, ...more]);
  }
}
