import { Injectable } from '@nestjs/common';
import {
  PAYMENT_ID,
  type Caller,
  type Freeze,
  type Page,
  type Payment,
  type PaymentStatus,
  type Summary,
} from '#contracts';
import { Database } from '#eventing';
import { formatAmount } from '#money';
import { Metrics, Paging, Problem, type PageQuery } from '#service';
import { IN_FLIGHT_STATUSES } from '../books/payment-row.js';
import { Filters } from '../filters.js';
import { idFloor } from '../ids.js';
import { Directory, type Entry } from '../mandates/directory.js';
import { paymentView, readDecidedPayments, type DecidedPayment } from './payment-view.js';

export type PaymentQuery = PageQuery &
  Partial<Record<'agent' | 'task' | 'mandateId' | 'verdict' | 'rule' | 'status' | 'from' | 'to', string>>;

const IN_FLIGHT_LISTED = 1_000;
const DAY_MS = 86_400_000;
const UNDER_TASK = 'task IS NOT NULL AND accounts @> ARRAY[?::text]';

function visibleTo({ role, name, taskId }: Caller): Filters {
  return new Filters().add('agent = ?', role === 'agent' ? name : undefined).add(UNDER_TASK, taskId);
}

@Injectable()
export class PaymentReader {
  constructor(
    private readonly database: Database,
    private readonly directory: Directory,
    metrics: Metrics,
  ) {
    metrics.gauge('outlay_payments_held', 'Payments that wait for an approver.', () =>
      this.measure('count(*)', 'held'),
    );
    metrics.gauge(
      'outlay_approval_age_seconds',
      'How long the oldest approval has gone without word from the executor.',
      () => this.measure('extract(epoch FROM now() - min(approved_at))', 'approved'),
    );
  }

  private async measure(expression: string, status: PaymentStatus): Promise<number> {
    const [row] = await this.database.query<{ value: number | null }>(
      `SELECT (${expression})::float8 AS value FROM payments WHERE status = $1`,
      [status],
    );
    return row?.value ?? 0;
  }

  async require(id: string, caller: Caller): Promise<DecidedPayment> {
    const filters = visibleTo(caller).add('id = ?', id);
    const [payment] = await readDecidedPayments(this.database, filters.toString(), filters.parameters);
    if (!payment) throw Problem.notFound('There is no payment with this id. GET /v1/payments lists them.');
    return payment;
  }

  async get(id: string, caller: Caller): Promise<Payment> {
    return paymentView(await this.require(id, caller));
  }

  /** Newest first. */
  async list(query: PaymentQuery, caller: Caller): Promise<Page<Payment>> {
    const paging = new Paging(query, PAYMENT_ID);
    const { mandateId, task, verdict } = query;
    const taskIsId = task !== undefined && (await this.directory.find([task])).has(task);
    const named =
      mandateId === undefined ? undefined : (await this.directory.find([mandateId])).get(mandateId);
    const filters = visibleTo(caller)
      .add('agent = ?', query.agent)
      .add(taskIsId ? UNDER_TASK : 'task = ?', task)
      .add('mandate_id = ?', mandateId)
      .add('stream = ?', named?.rootId)
      .add(verdict === 'DENY' ? `status = 'denied' AND verdict = ?` : 'verdict = ?', verdict)
      .add('rule = ?', query.rule)
      .add('status = ?', query.status)
      .add('id >= ?', query.from && idFloor('pay', Date.parse(query.from)))
      .add('id < ?', query.to && idFloor('pay', Date.parse(query.to) + 1))
      .add('id < ?', paging.after);
    const selection = `${filters.toString()} ORDER BY id DESC LIMIT ${paging.rowsToRead}`;
    const payments = await readDecidedPayments(this.database, selection, filters.parameters);
    return paging.page(payments.map(paymentView), ({ id }) => id);
  }

  /** The payments that a stop cannot recall: under one mandate or task, or in the whole deployment. */
  async inFlight(under?: Entry): Promise<Pick<Freeze, 'inFlight' | 'inFlightCount'>> {
    const filters = new Filters().add('stream = ?', under?.rootId).add('? = ANY(accounts)', under?.accountId);
    const rows = await this.database.query<{
      id: string;
      cents: string;
      currency: string;
      status: PaymentStatus;
      total: number;
    }>(
      `SELECT id, cents, currency, status, count(*) OVER ()::int AS total FROM payments
       WHERE status IN ${IN_FLIGHT_STATUSES} AND ${filters.toString()} ORDER BY id DESC LIMIT ${IN_FLIGHT_LISTED}`,
      filters.parameters,
    );
    return {
      inFlight: rows.map(({ id, cents, currency, status }) => ({
        id,
        amount: formatAmount(BigInt(cents), currency),
        currency,
        status,
      })),
      inFlightCount: rows[0]?.total ?? 0,
    };
  }

  /** By UTC day of decision. */
  async summary(days: number): Promise<Summary> {
    const fromMs = (Math.floor(Date.now() / DAY_MS) - days + 1) * DAY_MS;
    const since = [idFloor('pay', fromMs)];
    const spending = await this.database.query<{
      day: string;
      currency: string;
      cents: string;
      count: number;
    }>(
      `SELECT (decided_at AT TIME ZONE 'UTC')::date::text AS day, currency, sum(cents)::text AS cents, count(*)::int
       FROM payments WHERE status = 'paid' AND id >= $1 GROUP BY (decided_at AT TIME ZONE 'UTC')::date, currency ORDER BY 1, 2`,
      since,
    );
    const refusals = await this.database.query<Summary['refusals'][number]>(
      'SELECT rule, count(*)::int FROM payments WHERE rule IS NOT NULL AND id >= $1 GROUP BY rule ORDER BY 2 DESC, 1',
      since,
    );
    return {
      from: new Date(fromMs).toISOString(),
      spending: spending.map(({ cents, ...day }) => ({
        ...day,
        amount: formatAmount(BigInt(cents), day.currency),
      })),
      refusals,
    };
  }

  /** The signed approval, for the executor to check when a person resolves a payment that it never received. */
  async approvalMessage(id: string): Promise<string> {
    const [row] = await this.database.query<{ status: string; message: string | null }>(
      `SELECT status, message FROM payments LEFT JOIN events ON events.stream = payments.stream AND position = approval_position
       WHERE id = $1`,
      [id],
    );
    if (!row) throw Problem.notFound('There is no payment with this id.');
    if (row.message === null)
      throw Problem.conflict(
        `The payment is ${row.status} and was never approved, so there is nothing to resolve.`,
      );
    return row.message;
  }
}
