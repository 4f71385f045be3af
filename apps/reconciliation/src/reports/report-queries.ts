import type {
  CurrencyTotals,
  Finding,
  Movement,
  OutOfRegister,
  PeriodClose,
  ReconciliationReport,
  ReportedPayment,
} from '#contracts';
import type { Sql } from '#eventing';
import { centsRoundedUp, formatAmount } from '#money';
import { FINDINGS } from '../findings/finding-view.js';
import { iso, type Span } from '../spans.js';
import { instant, readItems } from '../store/lists.js';

const IN_PERIOD = 'at >= $1 AND at < $2';
const APPROVED = `payments LEFT JOIN matches ON payment_id = id WHERE decision = 'approved' AND ${IN_PERIOD}`;
const LIVE_FINDINGS = `${IN_PERIOD} AND closed_at IS NULL`;
const SIGHTINGS_OF_FINDING = `sightings WHERE transaction_id = findings.reference AND sightings.amount = -findings.amount::numeric`;

/** Rows of any source that are not outgoing payments, each once. A source that knows the kind overrules one that does not. */
const MOVEMENTS = `
  SELECT * FROM (
    SELECT DISTINCT ON (transaction_id, amount, currency) * FROM book_rows
    WHERE load_id = ANY(ARRAY(SELECT load_id FROM counted_loads) || 0::bigint) AND ${IN_PERIOD}
      AND state <> 'failed'
    ORDER BY transaction_id, amount, currency, kind <> 'payment', kind = 'unknown', load_id
  ) AS distinct_rows WHERE kind <> 'payment' OR amount >= 0`;

export interface Counts extends Omit<ReconciliationReport['counts'], 'waiting'> {
  readonly findings: number;
  readonly webhooks: number;
  readonly webhookOutOfRegister: number;
  readonly webhookFindings: number;
}

const spelled = (amount: string, currency: string): string => formatAmount(centsRoundedUp(amount), currency);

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
    const [counts] = await this.sql.query<Counts>(
      `SELECT * FROM
         (SELECT count(*)::int AS payments, count(payment_id)::int AS matched FROM ${APPROVED}) AS approved,
         (SELECT count(*)::int AS findings,
            count(*) FILTER (WHERE kind = 'out_of_register')::int AS "outOfRegister",
            count(*) FILTER (WHERE status = 'open')::int AS "openFindings",
            count(*) FILTER (WHERE by_webhook AND kind = 'out_of_register')::int AS "webhookOutOfRegister",
            count(*) FILTER (WHERE by_webhook AND (status = 'open' OR kind = 'out_of_register'))::int AS "webhookFindings"
          FROM findings, LATERAL (SELECT EXISTS (SELECT FROM webhooks WHERE transaction_id = reference) AS by_webhook) AS seen
          WHERE ${LIVE_FINDINGS}) AS found,
         (SELECT count(*)::int AS movements FROM (${MOVEMENTS}) AS listed) AS moved,
         (SELECT count(*)::int AS webhooks FROM webhooks WHERE ${IN_PERIOD}) AS heard`,
      this.bounds,
    );
    return counts as Counts;
  }

  /** Open ones first, so that a shortened list shows what needs a person. */
  findings(limit: number): Promise<Finding[]> {
    return this.items(`${FINDINGS} WHERE ${LIVE_FINDINGS} ORDER BY status DESC, at, id LIMIT $3`, limit);
  }

  async outOfRegister(limit: number, goLive: number): Promise<OutOfRegister[]> {
    const items = await this.items<Omit<OutOfRegister, 'explanation'> & { explanation: string | null }>(
      `SELECT json_build_object('reference', reference, 'at', ${instant('at')}, 'amount', amount, 'currency', currency,
         'counterparty', counterparty, 'sources', coalesce(sources, '{}'), 'beforeGoLive', at < $4, 'findingId', id,
         'explanation', explanation ->> 'note') AS item
       FROM (SELECT * FROM findings WHERE ${LIVE_FINDINGS} AND kind = 'out_of_register' ORDER BY at, id LIMIT $3) AS findings,
       LATERAL (
         SELECT array_agg(DISTINCT source) AS sources,
           coalesce(min(substring(accounts FROM '\\S+@\\S+')), min(name), min(nullif(accounts, ''))) AS counterparty
         FROM ${SIGHTINGS_OF_FINDING}
       ) AS seen ORDER BY at, id`,
      limit,
      iso(goLive),
    );
    return items.map((item) => ({ ...item, explanation: item.explanation ?? undefined }));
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
    const rows = await this.sql.query<{
      currency: string;
      agent: string | null;
      payee: string | null;
      count: number;
      sum: string;
    }>(
      `SELECT currency, agent, payee_name AS payee, count(*)::int AS count, sum(amount::numeric)
       FROM payments WHERE decision = 'approved' AND outcome = 'paid' AND ${IN_PERIOD}
       GROUP BY GROUPING SETS ((currency), (currency, agent), (currency, payee_name)) ORDER BY currency, sum DESC, agent, payee`,
      this.bounds,
    );
    const by = (column: 'agent' | 'payee', currency: string): CurrencyTotals['byAgent'] =>
      rows.flatMap(({ [column]: name, count, ...row }) =>
        name !== null && row.currency === currency ? { name, count, amount: spelled(row.sum, currency) } : [],
      );
    return rows
      .filter(({ agent, payee }) => agent === null && payee === null)
      .map(({ currency, count, sum }) => ({
        currency,
        count,
        amount: spelled(sum, currency),
        byAgent: by('agent', currency),
        byPayee: by('payee', currency),
      }));
  }

  refusals(): Promise<ReconciliationReport['refusals']> {
    return this.sql.query(
      `SELECT rule, count(*)::int AS count FROM payments WHERE rule IS NOT NULL AND ${IN_PERIOD} GROUP BY rule ORDER BY 2 DESC, 1`,
      this.bounds,
    );
  }

  async movements(limit: number): Promise<Movement[]> {
    const items = await this.items<Movement>(
      `SELECT json_build_object('reference', transaction_id, 'at', ${instant('at')}, 'kind', kind, 'amount', amount::text,
         'currency', currency, 'description', description) AS item
       FROM (${MOVEMENTS} ORDER BY at, transaction_id, amount LIMIT $3) AS listed`,
      limit,
    );
    return items.map((item) => ({ ...item, amount: spelled(item.amount, item.currency) }));
  }

  closes(): Promise<PeriodClose[]> {
    return this.items('SELECT view AS item FROM closes WHERE from_at < $2 AND to_at > $1 ORDER BY from_at');
  }

  private items<Item>(text: string, ...more: unknown[]): Promise<Item[]> {
    return readItems<Item>(this.sql, text, [...this.bounds, ...more]);
  }
}
