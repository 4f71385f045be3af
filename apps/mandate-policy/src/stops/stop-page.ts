import type { StopCursor, StopPage } from '#contracts';
import { ASSERT_FIT, hasType, parseMessage, readStreams, type Sql } from '#eventing';
import { DEPLOYMENT_STREAM } from '../streams.js';

const PAGE = { events: 200, bytes: 500_000 };

/** The stream `deployment` after the executor's cursor. Nothing may act on what a failover can lose, so it ends at the outbox. */
export async function readStopPage(sql: Sql, cursor: StopCursor): Promise<StopPage> {
  const after = (await isKnown(sql, cursor)) ? cursor.position : 0;
  const ahead = await readStreams(sql, [DEPLOYMENT_STREAM], after, PAGE.events);
  // Last, so that a database which has halted meanwhile never answers with an empty page.
  await sql.query(`SELECT ${ASSERT_FIT}`);
  let bytes = 0;
  const end = ahead.findIndex(
    ({ message, isPublished }, at) =>
      !isPublished || ((bytes += Buffer.byteLength(message)) > PAGE.bytes && at > 0),
  );
  const page = end < 0 ? ahead : ahead.slice(0, end);
  // A long run of renewals always has its last in the outbox, and must not keep the executor from sending.
  const hasOnlyRenewals = ahead
    .slice(page.length)
    .every((entry) => !entry.isPublished && hasType(entry, ['sending.renewed', 'sending.lapsed']));
  return {
    messages: page.map(({ message }) => message),
    isComplete: hasOnlyRenewals && ahead.length < PAGE.events,
  };
}

async function isKnown(sql: Sql, { position, eventId }: StopCursor): Promise<boolean> {
  const [entry] = await readStreams(sql, [DEPLOYMENT_STREAM], position - 1, 1);
  return entry !== undefined && parseMessage(entry.message).event.id === eventId;
}
