import type { EventData, OutlayEvent } from '#contracts';
import { ASSERT_FIT, readValues, type Sql } from '#eventing';
import type { Notice, NotificationTrigger } from './notice.js';
import { factsOfRun, sizeOfRun, titleOfRun } from './run-notices.js';

const HOUR_MS = 3_600_000;
/** A reminder comes when a quarter of a hold's time is left, or a day if that is less. */
const LONGEST_LEAD_MS = 24 * HOUR_MS;
const REMINDED_AT_ONCE = 20;

type Facts = Record<'paymentId' | 'agent' | 'amount' | 'currency' | 'payeeName', string> &
  Partial<Record<'expiresAt' | 'payAt', string>>;
type RunFacts = ReturnType<typeof factsOfRun> & { expiresAt: string };

export interface TimedTrigger extends NotificationTrigger {
  readonly occurredAt: string;
}

const titleOf = ({ amount, currency, payeeName }: Facts): string => `${amount} ${currency} to ${payeeName}`;

function factsOf({ paymentId, agent, instruction }: EventData<'payment.held' | 'payment.scheduled'>): Facts {
  const { amount, currency, payeeName } = instruction;
  return { paymentId, agent, amount, currency, payeeName };
}

function expired(paymentId: string, facts: Facts | undefined): Notice {
  return {
    type: 'payment.hold_expired',
    title: `${facts ? titleOf(facts) : 'A held payment'} expired unapproved`,
    message:
      'Nothing was paid, and its budget is freed. If it is still owed, the agent must propose it again.',
    page: `/trace/${paymentId}`,
    facts: { paymentId, ...facts },
  };
}

function unscheduled(
  { paymentId, breaches = [] }: EventData<'payment.rejected'>,
  facts: Facts | undefined,
): Notice {
  return {
    type: 'payment.schedule_ended',
    title: `${facts ? `${titleOf(facts)}, scheduled for ${facts.payAt},` : 'A scheduled payment'} will not be paid`,
    message: [
      ...breaches.map(({ message }) => message),
      'Nothing was paid, and its budget is freed. If it is still owed, the agent must propose it again.',
    ].join(' '),
    page: `/trace/${paymentId}`,
    facts: { paymentId, ...facts, reason: breaches[0]?.reason },
  };
}

function expiring(facts: Facts | RunFacts): Notice {
  const rest = `and it still lacks approval. It expires at ${facts.expiresAt}.`;
  return 'runId' in facts
    ? {
        type: 'run.hold_expiring',
        title: `${titleOfRun(facts)} is about to expire`,
        message: `${facts.agent} proposed ${sizeOfRun(facts)}, ${rest}`,
        page: `/runs/${facts.runId}`,
        facts,
      }
    : {
        type: 'payment.hold_expiring',
        title: `${titleOf(facts)} is about to expire`,
        message: `${facts.agent} proposed it, ${rest}`,
        page: `/approvals/${facts.paymentId}`,
        facts,
      };
}

/** `id` is a payment's or a run's. */
async function keepHold(sql: Sql, id: string, facts: object, time: string, expiresAt: string): Promise<void> {
  const leadMs = Math.min(LONGEST_LEAD_MS, (Date.parse(expiresAt) - Date.parse(time)) / 4);
  await sql.query(
    'INSERT INTO open_holds (payment_id, facts, remind_at, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
    [id, { ...facts, expiresAt }, new Date(Date.parse(expiresAt) - leadMs), expiresAt],
  );
}

/** It needs no reminder, also where it was a hold until now. */
async function keepScheduled(sql: Sql, data: EventData<'payment.scheduled'>, time: string): Promise<void> {
  await sql.query(
    `INSERT INTO open_holds (payment_id, facts, expires_at) VALUES ($1, $2, $3)
     ON CONFLICT (payment_id) DO UPDATE SET facts = excluded.facts, remind_at = NULL`,
    [data.paymentId, { ...factsOf(data), payAt: data.payAt }, data.payAt ?? time],
  );
}

async function forget(sql: Sql, id: string): Promise<Facts | undefined> {
  const [facts] = await readValues<Facts>(
    sql,
    'DELETE FROM open_holds WHERE payment_id = $1 RETURNING facts',
    [id],
  );
  return facts;
}

/**
 * Keeps the holds, held runs and scheduled payments that wait, since the events that end one do not say what it was. It keeps
 * no item of a run. Gives the notice of a payment that Outlay ended.
 */
export async function trackHold(
  sql: Sql,
  { type, data, time, id }: OutlayEvent,
): Promise<TimedTrigger | undefined> {
  const told = (notice: Notice): TimedTrigger => ({ kind: 'hold', subject: id, occurredAt: time, notice });
  if (type === 'run.decided' && data.verdict === 'HOLD')
    await keepHold(sql, data.runId, factsOfRun(data), time, data.expiresAt);
  else if (type === 'run.ended' || (type === 'run.approved' && data.isLast)) await forget(sql, data.runId);
  else if (type === 'payment.held' && !data.run)
    await keepHold(sql, data.paymentId, factsOf(data), time, data.expiresAt);
  else if (type === 'payment.scheduled' && !data.run) await keepScheduled(sql, data, time);
  else if (type === 'payment.approved' && !data.run) await forget(sql, data.paymentId);
  else if (type === 'payment.hold-expired' && !data.runId)
    return told(expired(data.paymentId, await forget(sql, data.paymentId)));
  else if (type === 'payment.rejected' && !data.runId) {
    const facts = await forget(sql, data.paymentId);
    if (data.wasScheduled && data.review.by.role === 'system') return told(unscheduled(data, facts));
  }
  return undefined;
}

/** The ids of payments and of runs. */
export async function holdsDueForReminder(sql: Sql): Promise<string[]> {
  return readValues(
    sql,
    `SELECT payment_id AS id FROM open_holds WHERE remind_at <= now() ORDER BY remind_at LIMIT ${REMINDED_AT_ONCE}`,
  );
}

/** Each hold is given once. One that has expired meanwhile is not. */
export async function takeReminders(tx: Sql, ids: readonly string[]): Promise<TimedTrigger[]> {
  const rows = await tx.query<{ id: string; facts: Facts | RunFacts; now: Date; isOpen: boolean }>(
    `UPDATE open_holds SET remind_at = NULL WHERE ${ASSERT_FIT} AND payment_id IN (
       SELECT payment_id FROM open_holds WHERE payment_id = ANY($1) AND remind_at IS NOT NULL FOR UPDATE SKIP LOCKED
     ) RETURNING payment_id AS id, facts, now(), expires_at > now() AS "isOpen"`,
    [ids],
  );
  return rows
    .filter(({ isOpen }) => isOpen)
    .map(({ id, facts, now }) => ({
      kind: 'hold',
      subject: `expiring ${id}`,
      occurredAt: now.toISOString(),
      notice: expiring(facts),
    }));
}
