import type { EventType, OutlayEvent } from '#contracts';
import type { Projection, Sql } from '#eventing';
import { toCents } from '#money';
import type { PaymentEventType } from '#spending';
import { linkAmendedAccounts } from './mandates/amended-accounts.js';
import { addListedPayees, dropListedPayees } from './directory/listed-payees.js';
import { applyPayeeEvents } from './directory/payee-rows.js';
import type { PayeeEvent } from './directory/payee-state.js';
import { storeRevokedKeys } from './revoked-keys/revoked-keys.js';
import { applyRunEvent, isRunEvent } from './runs/run-rows.js';
import { dropMeters } from './state/meters.js';
import { storeRates } from './state/rate-rows.js';
import { chargeBudgets, PaymentUpdate, type PaymentChange } from './state/save.js';
import { ensureSharedAccounts, storeDefinition } from './state/shared-budgets.js';
import { applySendingEvent, isSendingEvent } from './stops/sending-rows.js';

/** Each round trip lets other requests use the thread. */
const APPLIED_AT_ONCE = 500;

const PAYMENT_EVENT_TYPES: ReadonlySet<EventType> = new Set<PaymentEventType>([
  'payment.approved',
  'payment.scheduled',
  'payment.held',
  'payment.denied',
  'payment.rejected',
  'payment.hold-expired',
  'payment.booked',
  'payment.approval-given',
  'payment.hold-amended',
]);

const isPaymentEvent = (event: OutlayEvent): event is OutlayEvent<PaymentEventType> =>
  PAYMENT_EVENT_TYPES.has(event.type);

const isPayeeEvent = (event: OutlayEvent): event is PayeeEvent =>
  event.type.startsWith('payee.') && event.type !== 'payee.text-erased';

export const projection: Projection = {
  tables: [
    'issuers',
    'spending_freeze',
    'freeze_causes',
    'mandates',
    'budgets',
    'payments',
    'bill_marks',
    'meters',
    'shared_budgets',
    'rates',
    'payees',
    'payee_accounts',
    'account_links',
    'listed_payees',
    'ap2_revocations',
    'ap2_keys',
    'revoked_keys',
    'stops',
    'sending',
    'dated_sums',
    'schedule_drops',
    'runs',
  ],
  async apply(tx, events) {
    const run: OutlayEvent<PaymentEventType>[] = [];
    const ofPayees: PayeeEvent[] = [];
    for (const { event } of events) {
      if (isPaymentEvent(event)) {
        run.push(event);
      } else if (isPayeeEvent(event)) {
        ofPayees.push(event);
      } else if (isSendingEvent(event)) {
        await applySendingEvent(tx, event);
      } else if (!event.type.startsWith('check.')) {
        await applyToBudgets(tx, run.splice(0));
        await (isRunEvent(event) ? applyRunEvent(tx, event) : applyToTables(tx, event));
      }
    }
    await applyToBudgets(tx, run);
    await applyPayeeEvents(tx, ofPayees);
  },
};

async function applyToBudgets(sql: Sql, events: readonly OutlayEvent<PaymentEventType>[]): Promise<void> {
  await ensureSharedAccounts(
    sql,
    events.flatMap(({ data }) => ('budgets' in data && data.budgets?.map(({ name }) => name)) || []),
  );
  const changes: PaymentChange[] = [];
  for (let start = 0; start < events.length; start += APPLIED_AT_ONCE) {
    const some = events.slice(start, start + APPLIED_AT_ONCE);
    const update = await PaymentUpdate.read(
      sql,
      some.map(({ data }) => data.paymentId),
    );
    for (const event of some) update.apply(event);
    changes.push(...(await update.save(sql)));
  }
  await chargeBudgets(sql, changes);
}

async function applyToTables(sql: Sql, event: OutlayEvent): Promise<unknown> {
  const setStatus = (id: string, status: string): Promise<unknown> =>
    sql.query('UPDATE mandates SET status = $2 WHERE id = $1', [id, status]);
  switch (event.type) {
    case 'mandate.registered':
      await dropListedPayees(sql, event.data.previousId ?? event.data.terms.supersedes);
      await addListedPayees(sql, [event.data]);
      return addMandate(sql, event);
    case 'task.opened':
      return addTask(sql, event);
    case 'mandate.paused':
      return setStatus(event.data.mandateId, 'paused');
    case 'mandate.resumed':
      return setStatus(event.data.mandateId, 'active');
    case 'mandate.revoked':
      await dropListedPayees(sql, event.data.mandateId);
      return setStatus(event.data.mandateId, 'revoked');
    case 'budget.set':
      return storeDefinition(sql, { ...event.data, at: event.time });
    case 'rates.set':
      return storeRates(sql, event.data);
    case 'payee.text-erased':
      return sql.query('DELETE FROM payee_texts WHERE payee_id = $1 AND version <= $2', [
        event.data.payeeId,
        event.data.version,
      ]);
    case 'key.revocation-noted':
      return storeRevokedKeys(sql, event.data);
    case 'issuer.added': {
      const { issuerId, name, publicKey } = event.data;
      return sql.query('INSERT INTO issuers (id, name, public_key, added_at) VALUES ($1, $2, $3, $4)', [
        issuerId,
        name,
        publicKey,
        event.time,
      ]);
    }
    case 'issuer.retired':
      return sql.query('UPDATE issuers SET retired_at = $2 WHERE id = $1', [event.data.issuerId, event.time]);
    case 'ap2.revoked':
      return sql.query('INSERT INTO ap2_revocations (open_id, revoked_at) VALUES ($1, $2)', [
        event.data.openMandateId,
        event.time,
      ]);
    case 'ap2.key-recorded':
      return sql.query('INSERT INTO ap2_keys (kid, public_key) VALUES ($1, $2)', [
        event.data.publicKey.kid,
        event.data.publicKey,
      ]);
    case 'spending.frozen':
      return sql.query(
        `WITH cause AS (INSERT INTO freeze_causes (event_id) SELECT $4::uuid WHERE $4 IS NOT NULL ON CONFLICT DO NOTHING)
         INSERT INTO spending_freeze (since, frozen_by, reason) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
        [event.time, event.data.by, event.data.reason, event.causationid],
      );
    case 'spending.unfrozen':
      return sql.query('DELETE FROM spending_freeze');
    case 'schedule.dropped':
      return sql.query(
        'INSERT INTO schedule_drops (budget_id, dropped_at) VALUES ($1, $2) ON CONFLICT (budget_id) DO UPDATE SET dropped_at = $2',
        [event.data.budgetId ?? '', event.time],
      );
    case 'document.erased':
      // A rebuild must spare a file that was added again.
      return sql.query(
        `DELETE FROM documents WHERE id = $1 AND added_at < $2::timestamptz + interval '1 millisecond'`,
        [event.data.documentId, event.time],
      );
    case 'evidence.erased':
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
async function addMandate(sql: Sql, { data, time }: OutlayEvent<'mandate.registered'>): Promise<void> {
  await sql.query(
    `WITH retired AS (
       UPDATE mandates SET status = 'superseded', superseded_by = $1 WHERE id = $8
     ), account AS (
       INSERT INTO budgets (id, cap, allowance) VALUES ($2, $5, $5)
       ON CONFLICT (id) DO UPDATE SET cap = $5, allowance = greatest($5, budgets.reserved + budgets.spent + budgets.fees)
     )
     INSERT INTO mandates (id, root_id, chain, agent, terms, max_total, issuer, created_at, name, registered_by, status)
     VALUES ($1, $2, ARRAY[$1], $3, $4, $5, $6, $7, $9, $10, coalesce((SELECT status FROM mandates WHERE id = $8), 'active'))`,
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
      data.by,
    ],
  );
  const supersededId = data.previousId ?? data.terms.supersedes;
  if (supersededId !== undefined)
    await Promise.all([dropMeters(sql, data.rootId), linkAmendedAccounts(sql, [supersededId])]);
}

async function addTask(sql: Sql, { data, time }: OutlayEvent<'task.opened'>): Promise<void> {
  const { maxTotal } = data.terms;
  await sql.query(
    `WITH task AS (
       INSERT INTO mandates (id, root_id, chain, agent, task, terms, max_total, created_at, name)
       SELECT $1::text, root_id, chain || $1::text, agent, $3, $4, coalesce($5, max_total), $6, name FROM mandates WHERE id = $2
       RETURNING id, max_total
     )
     INSERT INTO budgets (id, cap, allowance) SELECT id, max_total, max_total FROM task`,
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
