import type { OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';

export type SendingEvent = OutlayEvent<
  'sending.stopped' | 'sending.released' | 'sending.renewed' | 'sending.lapsed'
>;

export const isSendingEvent = (event: OutlayEvent): event is SendingEvent =>
  event.type.startsWith('sending.');

/** An end is final, whatever comes later. */
function set(sql: Sql, { data }: SendingEvent, columns: Readonly<Record<string, unknown>>): Promise<unknown> {
  const names = Object.keys(columns);
  return sql.query(
    `INSERT INTO sending (payment_id, ${names.join(', ')})
     SELECT id, ${names.join(', ')} FROM unnest($1::text[]) AS id, json_populate_record(NULL::sending, $2)
     ON CONFLICT (payment_id) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(', ')}
     WHERE sending.effect IS DISTINCT FROM 'end'`,
    [data.paymentIds, JSON.stringify(columns)],
  );
}

export async function applySendingEvent(sql: Sql, event: SendingEvent): Promise<unknown> {
  switch (event.type) {
    case 'sending.stopped': {
      const { effect, cause, subject, by } = event.data;
      return Promise.all([
        sql.query('INSERT INTO stops (position, cause, subject, stopped_by) VALUES ($1, $2, $3, $4)', [
          event.streamposition,
          cause,
          subject,
          by,
        ]),
        set(sql, event, { effect, stop_position: event.streamposition }),
      ]);
    }
    case 'sending.released':
      return set(sql, event, {
        effect: null,
        stop_position: null,
        released_at: event.time,
        has_lapsed: false,
      });
    case 'sending.renewed':
      return set(sql, event, { renewed_until: event.data.deadline });
    case 'sending.lapsed':
      return set(sql, event, { has_lapsed: true });
  }
}
