import { Injectable } from '@nestjs/common';
import {
  ArrayContains,
  IsNull,
  LessThan,
  LessThanOrEqual,
  MoreThanOrEqual,
  Not,
  type SelectQueryBuilder,
} from 'typeorm';
import {
  METADATA_PREFIX,
  PAYMENT_ID,
  type Caller,
  type InFlight,
  type Outflow,
  type Page,
  type Payment,
  type PaymentStatus,
  type QueryOf,
  type ROUTES,
  type Summary,
} from '#contracts';
import { Database, readAt, readClockMs, type Sql } from '#eventing';
import { formatAmount } from '#money';
import { Metrics, Paging, Problem } from '#service';
import { DAY_MS, isReadableBy, type MandateRecord } from '#spending';
import { idFloor } from '../ids.js';
import { ROOTS_NAMED } from '../mandates/mandate-query.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { IN_FLIGHT_STATUSES } from '../state/payment-rows.js';
import { readOutflows } from './outflows.js';
import { IS_WAITING } from '../state/scopes.js';
import { readDecidedPayments, type DecidedPayment } from './payment-view.js';
import { PaymentEntity } from './payment.entity.js';
import { viewsWithSimilar } from './similar-payments.js';

type PaymentQuery = QueryOf<typeof ROUTES.payments.list>;
type InFlightScope = { under?: MandateRecord; recipients?: readonly string[]; openMandateId?: string };
type Sum = Record<'cents' | 'currency', string>;

const IN_FLIGHT_LISTED = 1_000;
const EXACT_FILTERS = [
  'agent',
  'keyId',
  'invoice',
  'payee',
  'audience',
  'captureId',
  'runId',
  'reason',
] as const;

/** The first condition lets Postgres use the index of tasks' payments. */
const underTask = (taskId: string): object => ({ task: Not(IsNull()), budgetIds: ArrayContains([taskId]) });

function metadataIn(query: PaymentQuery): [key: string, value: string][] {
  const pairs = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    name.startsWith(METADATA_PREFIX) ? [[name.slice(METADATA_PREFIX.length), value]] : [],
  );
  const [, key, value = ''] = /^([^:=]+)[:=](.*)$/s.exec(query.metadata ?? '') ?? [];
  return key === undefined ? pairs : [...pairs, [key, value]];
}

@Injectable()
export class PaymentQueryService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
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
    const [payment] = await readDecidedPayments(this.database, 'id', [id]);
    if (!payment || !isReadableBy(caller, payment.row))
      throw Problem.notFound('There is no payment with this id. GET /v1/payments lists them.');
    return payment;
  }

  async get(id: string, caller: Caller): Promise<Payment> {
    const [view] = await viewsWithSimilar(this.database, [await this.require(id, caller)], caller);
    return view as Payment;
  }

  /** Newest first. */
  async list(query: PaymentQuery, caller: Caller): Promise<Page<Payment>> {
    const paging = new Paging(query, PAYMENT_ID);
    const builder = await this.select(query, caller);
    if (paging.after) builder.andWhere({ id: LessThan(paging.after) });
    builder.limit(paging.rowsToRead);
    // A payee's denials have an index of their own.
    const parts =
      query.payee === undefined
        ? [builder]
        : ['=', '<>'].map((is) => builder.clone().andWhere(`payment.verdict ${is} 'DENY'`));
    const rows = (await Promise.all(parts.map((part) => part.getMany()))).flat();
    const { items, next } = paging.page(
      rows.sort((a, b) => (a.id < b.id ? 1 : -1)),
      ({ id }) => id,
    );
    const payments = await readDecidedPayments(
      this.database,
      'id',
      items.map(({ id }) => id),
    );
    const views = await viewsWithSimilar(this.database, payments, caller);
    return { items: views.sort((a, b) => (a.id < b.id ? 1 : -1)), next };
  }

  private async select(query: PaymentQuery, caller: Caller): Promise<SelectQueryBuilder<PaymentEntity>> {
    const { mandateId, mandateName, rootId, task, verdict, from, to, minAmount, maxAmount } = query;
    const named = await this.mandates.resolve([task, mandateId, rootId].filter((id) => id !== undefined));
    const builder = this.database.orm
      .createQueryBuilder(PaymentEntity, 'payment')
      .select('payment.id')
      .orderBy('payment.id', 'DESC');
    if (caller.role === 'agent') builder.andWhere({ agent: caller.name });
    if (caller.taskId !== undefined) builder.andWhere(underTask(caller.taskId));
    if (task !== undefined) builder.andWhere(named.get(task)?.parent ? underTask(task) : { task });
    if (mandateId !== undefined) builder.andWhere({ mandateId: named.get(mandateId)?.id ?? mandateId });
    if (mandateName !== undefined)
      builder.andWhere(`payment.stream IN (${ROOTS_NAMED})`, { name: mandateName });
    if (query.versionId !== undefined)
      builder.andWhere(
        'stream = (SELECT root_id FROM mandates WHERE id = :versionId) AND version_id = :versionId',
        { versionId: query.versionId },
      );
    if (rootId !== undefined) builder.andWhere({ stream: named.get(rootId)?.rootId ?? '' });
    for (const field of EXACT_FILTERS)
      if (query[field] !== undefined) builder.andWhere({ [field]: query[field] });
    for (const [at, pair] of metadataIn(query).entries())
      builder.andWhere(`payment.metadata @> :pair${at}`, {
        [`pair${at}`]: JSON.stringify(Object.fromEntries([pair])),
      });
    if (minAmount) builder.andWhere({ amount: MoreThanOrEqual(minAmount) });
    if (maxAmount) builder.andWhere({ amount: LessThanOrEqual(maxAmount) });
    // These two add nothing but an index to search by.
    const stream = mandateId && named.get(mandateId)?.rootId;
    if (stream) builder.andWhere({ stream });
    if (verdict === 'DENY') builder.andWhere({ status: 'denied' });

    for (const field of ['verdict', 'rule', 'status'] as const)
      if (query[field]) builder.andWhere({ [field]: query[field] });
    if (query.waiting) builder.andWhere(`payment.id IN (SELECT id FROM payments WHERE ${IS_WAITING})`);
    if (from) builder.andWhere({ id: MoreThanOrEqual(idFloor('pay', Date.parse(from))) });
    if (to) builder.andWhere({ id: LessThan(idFloor('pay', Date.parse(to) + 1)) });
    return builder;
  }

  /** The payments that are approved and not final: under one mandate or task, to some accounts, or in the whole deployment. */
  async inFlight(
    { under, recipients, openMandateId }: InFlightScope = {},
    sql: Sql = this.database,
  ): Promise<InFlight> {
    const rows = await sql.query<Sum & { id: string; status: PaymentStatus; total: number }>(
      `SELECT id, cents, currency, status, count(*) OVER ()::int AS total FROM payments
       WHERE status IN ${IN_FLIGHT_STATUSES} AND ($1::text IS NULL OR (stream = $1 AND $2 = ANY(budget_ids)))
         AND ($3::text[] IS NULL OR recipient = ANY($3)) AND ($4::text IS NULL OR ap2_open_id = $4)
       ORDER BY id DESC LIMIT ${IN_FLIGHT_LISTED}`,
      [under?.rootId, under?.budgetId, recipients, openMandateId],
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

  outflows(since: string, exceptRunId: string | undefined): Promise<Outflow[]> {
    return readOutflows(this.database, since, exceptRunId);
  }

  /** By UTC day of decision. */
  async summary(days: number): Promise<Summary> {
    const fromMs = (Math.floor((await readClockMs(this.database)) / DAY_MS) - days + 1) * DAY_MS;
    const since = [idFloor('pay', fromMs)];
    const spending = await this.database.query<Sum & { day: string; count: number }>(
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

  /** The signed approval, for the executor to check when a payment that it never received is resolved or cancelled. */
  async approvalMessage(id: string, caller: Caller): Promise<string> {
    const { stream, status, approval_position: position } = (await this.require(id, caller)).row;
    const [approval] = await readAt(this.database, position === null ? [] : [{ stream, position }]);
    if (!approval)
      throw Problem.conflict(
        `The payment is ${status} and was never approved, so there is nothing to resolve or cancel.`,
      );
    return approval.message;
  }
}
