import type { OutlayEvent } from '#contracts';
import { ASSERT_FIT, readValues, type Sql } from '#eventing';
import type { Notice, NotificationTrigger } from './notice.js';

const HOUR_MS = 3_600_000;
/** A reminder comes when a quarter of a hold's time is left, or a day if that is less. */
const LONGEST_LEAD_MS = 24 * HOUR_MS;
const REMINDED_AT_ONCE = 20;

type Facts = Record<'paymentId' | 'agent' | 'amount' | 'currency' | 'payeeName' | 'expiresAt', string>;

export interface TimedTrigger extends NotificationTrigger {
  readonly occurredAt: string;
}

const titleOf = ({ amount, currency, payeeName }: Facts): string => `${amount} ${currency} to ${payeeName}`;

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

/** Keeps the holds that wait, since the events that end one do not say what it was. Gives the notice of an expiry. */
export async function trackHold(
  sql: Sql,
  { type, data, time, id }: OutlayEvent,
): Promise<TimedTrigger | undefined> {
  if (type === 'payment.held') {
    const { paymentId, agent, expiresAt, instruction } = data;
    const facts: Facts = {
      paymentId,
      agent,
      amount: instruction.amount,
      currency: instruction.currency,
      payeeName: instruction.payeeName,
      expiresAt,
    };
    const leadMs = Math.min(LONGEST_LEAD_MS, (Date.parse(expiresAt) - Date.parse(time)) / 4);
    await sql.query(
      'INSERT INTO open_holds (payment_id, facts, remind_at, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
      [paymentId, facts, new Date(Date.parse(expiresAt) - leadMs), expiresAt],
    );
  } else if (type === 'payment.approved' || type === 'payment.rejected' || type === 'payment.hold-expired') {
    const [hold] = await sql.query<{ facts: Facts }>(
      'DELETE FROM open_holds WHERE payment_id = $1 RETURNING facts',
      [data.paymentId],
    );
    if (type === 'payment.hold-expired')
      return { kind: 'hold', subject: id, occurredAt: time, notice: expired(data.paymentId, hold?.facts) };
  }
  return undefined;
}

export async function holdsDueForReminder(sql: Sql): Promise<string[]> {
  return readValues(
    sql,
    `SELECT payment_id AS id FROM open_holds WHERE remind_at <= now() ORDER BY remind_at LIMIT ${REMINDED_AT_ONCE}`,
  );
}

/** Each hold is given once. One that has expired meanwhile is not. */
export async function takeReminders(tx: Sql, paymentIds: readonly string[]): Promise<TimedTrigger[]> {
  const rows = await tx.query<{ facts: Facts; now: Date; isOpen: boolean }>(
    `UPDATE open_holds SET remind_at = NULL WHERE ${ASSERT_FIT} AND payment_id IN (
       SELECT payment_id FROM open_holds WHERE payment_id = ANY($1) AND remind_at IS NOT NULL FOR UPDATE SKIP LOCKED
     ) RETURNING facts, now(), expires_at > now() AS "isOpen"`,
    [paymentIds],
  );
  return rows
    .filter(({ isOpen }) => isOpen)
    .map(({ facts, now }) => ({
      kind: 'hold',
      subject: `expiring ${facts.paymentId}`,
      occurredAt: now.toISOString(),
      notice: {
        type: 'payment.hold_expiring',
        title: `${titleOf(facts)} is about to expire`,
        message: `${facts.agent} proposed it, and it still lacks approval. It expires at ${facts.expiresAt}.`,
        page: `/approvals/${facts.paymentId}`,
        facts,
      },
    }));
}
