import type { EventType, OutlayEvent } from '#contracts';
import type { Projection, Sql } from '#eventing';
import { toCents } from '#money';
import { BudgetAggregate, type PaymentEventType } from './budgets/budget-aggregate.js';
import { ensureSharedAccounts, sharedBudgetId, storeDefinition } from './budgets/shared-budget.js';
import { applyPayeeEvents } from './directory/payee-rows.js';
import type { PayeeEvent } from './directory/payee-state.js';

const PAYMENT_EVENT_TYPES: ReadonlySet<EventType> = new Set<PaymentEventType>([
  'outlay.payment.approved.v2',
  'outlay.payment.held.v2',
  'outlay.payment.denied.v2',
  'outlay.payment.rejected.v1',
  'outlay.payment.hold-expired.v1',
  'outlay.payment.booked.v1',
  'outlay.payment.approval-given.v1',
  'outlay.payment.hold-amended.v1',
]);

const isPaymentEvent = (event: OutlayEvent): event is OutlayEvent<PaymentEventType> =>
  PAYMENT_EVENT_TYPES.has(event.type);

const isPayeeEvent = (event: OutlayEvent): event is PayeeEvent =>
  event.type.startsWith('outlay.payee.') && event.type !== 'outlay.payee.text-erased.v1';

export const projection: Projection = {
  tables: [
    'issuers',
    'spending_freeze',
    'freeze_causes',
    'mandates',
    'accounts',
    'payments',
    'shared_budgets',
    'payees',
    'ap2_revocations',
    'ap2_keys',
  ],
  async apply(tx, events) {
    const run: OutlayEvent<PaymentEventType>[] = [];
    const ofPayees: PayeeEvent[] = [];
    for (const { event } of events) {
      if (isPaymentEvent(event)) {
        run.push(event);
      } else if (isPayeeEvent(event)) {
        ofPayees.push(event);
      } else if (!event.type.startsWith('outlay.check.')) {
        await applyToBudgets(tx, run.splice(0));
        await applyToTables(tx, event);
      }
    }
    await applyToBudgets(tx, run);
    await applyPayeeEvents(tx, ofPayees);
  },
};

async function applyToBudgets(sql: Sql, events: readonly OutlayEvent<PaymentEventType>[]): Promise<void> {
  const budgetIds = events.flatMap(({ data, streamid }) =>
    'standings' in data ? [streamid, ...data.standings.map(({ mandateId }) => mandateId)] : [],
  );
  const shared = events.flatMap(
    ({ data }) => ('budgets' in data && data.budgets?.map(({ name }) => name)) || [],
  );
  await ensureSharedAccounts(sql, shared);
  const budgets = await BudgetAggregate.load(
    sql,
    events.map(({ data }) => data.paymentId),
    [...budgetIds, ...shared.map(sharedBudgetId)],
  );
  for (const event of events) budgets.apply(event);
  await budgets.save(sql);
}

async function applyToTables(sql: Sql, event: OutlayEvent): Promise<unknown> {
  const setStatus = (id: string, status: string): Promise<unknown> =>
    sql.query('UPDATE mandates SET status = $2 WHERE id = $1', [id, status]);
  switch (event.type) {
    case 'outlay.mandate.registered.v2':
      return addMandate(sql, event);
    case 'outlay.task.opened.v2':
      return addTask(sql, event);
    case 'outlay.mandate.paused.v1':
      return setStatus(event.data.mandateId, 'paused');
    case 'outlay.mandate.resumed.v1':
      return setStatus(event.data.mandateId, 'active');
    case 'outlay.mandate.revoked.v1':
      return setStatus(event.data.mandateId, 'revoked');
    case 'outlay.budget.set.v1':
      return storeDefinition(sql, { ...event.data, at: event.time });
    case 'outlay.payee.text-erased.v1':
      return sql.query('DELETE FROM payee_texts WHERE payee_id = $1 AND version <= $2', [
        event.data.payeeId,
        event.data.version,
      ]);
    case 'outlay.issuer.added.v1': {
      const { issuerId, name, publicKey } = event.data;
      return sql.query('INSERT INTO issuers (id, name, public_key, added_at) VALUES ($1, $2, $3, $4)', [
        issuerId,
        name,
        publicKey,
        event.time,
      ]);
    }
    case 'outlay.issuer.retired.v1':
      return sql.query('UPDATE issuers SET retired_at = $2 WHERE id = $1', [event.data.issuerId, event.time]);
    case 'outlay.ap2.revoked.v1':
      return sql.query('INSERT INTO ap2_revocations (open_id, revoked_at) VALUES ($1, $2)', [
        event.data.openMandateId,
        event.time,
      ]);
    case 'outlay.ap2.key-recorded.v1':
      return sql.query('INSERT INTO ap2_keys (kid, public_key) VALUES ($1, $2)', [
        event.data.publicKey.kid,
        event.data.publicKey,
      ]);
    case 'outlay.spending.frozen.v1':
      return sql.query(
        `WITH cause AS (INSERT INTO freeze_causes (event_id) SELECT $4::uuid WHERE $4 IS NOT NULL ON CONFLICT DO NOTHING)
         INSERT INTO spending_freeze (since, frozen_by, reason) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
        [event.time, event.data.by, event.data.reason, event.causationid],
      );
    case 'outlay.spending.unfrozen.v1':
      return sql.query('DELETE FROM spending_freeze');
    case 'outlay.evidence.erased.v1':
      // Deleting here means that a recovery also erases what a backup brought back.
      return sql.query(
        'WITH gone AS (DELETE FROM proposal_texts WHERE payment_id = $1) UPDATE payments SET erased = true WHERE id = $1',
        [event.data.paymentId],
      );
    default:
      return undefined;
  }
}

/** An amendment keeps the budget, and a pause too: changing the terms must not restart spending by the way. */
async function addMandate(
  sql: Sql,
  { data, time }: OutlayEvent<'outlay.mandate.registered.v2'>,
): Promise<void> {
  await sql.query(
    `WITH retired AS (
       UPDATE mandates SET status = 'superseded', superseded_by = $1 WHERE id = $8
     ), account AS (
       INSERT INTO accounts (id, cap, allowance) VALUES ($2, $5, $5)
       ON CONFLICT (id) DO UPDATE SET cap = $5, allowance = greatest($5, accounts.reserved + accounts.spent), meters = '{}'
     )
     INSERT INTO mandates (id, root_id, chain, agent, terms, max_total, issuer, created_at, name, status)
     VALUES ($1, $2, ARRAY[$1], $3, $4, $5, $6, $7, $9, coalesce((SELECT status FROM mandates WHERE id = $8), 'active'))`,
    [
      data.mandateId,
      data.rootId,
      data.terms.agent,
      data.terms,
      toCents(data.terms.maxTotal),
      data.issuer,
      time,
      data.previousId ?? data.terms.supersedes,
      data.terms.name,
    ],
  );
}

async function addTask(sql: Sql, { data, time }: OutlayEvent<'outlay.task.opened.v2'>): Promise<void> {
  const { maxTotal } = data.terms;
  await sql.query(
    `WITH task AS (
       INSERT INTO mandates (id, root_id, chain, agent, task, terms, max_total, created_at, name)
       SELECT $1::text, root_id, chain || $1::text, agent, $3, $4, coalesce($5, max_total), $6, name FROM mandates WHERE id = $2
       RETURNING id, max_total
     )
     INSERT INTO accounts (id, cap, allowance) SELECT id, max_total, max_total FROM task`,
    [
      data.mandateId,
      data.parentId,
      data.task,
      data.terms,
      maxTotal === undefined ? null : toCents(maxTotal),
      time,
    ],
  );
}
