import type { Sql } from '../database/database.js';
import { columnsNamed } from '../database/queries.js';
import type { SignedEvent } from './keyring.js';
import { intoRows, pack } from './packing.js';

/**
 * A row of `events` is a batch, and bears the number of its last event. `stream_runs` gives the number of each event that
 * ends a run of its stream. The streams are locked in order, and each must end up where its last event says.
 */
const APPEND = `
  WITH run AS (
    SELECT * FROM unnest($1::text[], $2::bigint[], $3::int[], $4::int[], $5::int[]) AS run (id, position, size, nth, from_end)
  ), head AS (
    INSERT INTO streams (id, position) SELECT id, sum(size) FROM run GROUP BY id ORDER BY id
    ON CONFLICT (id) DO UPDATE SET position = streams.position + excluded.position RETURNING id, number, position
  ), batch AS (
    SELECT nextval('event_numbers') AS seq, * FROM unnest($6::int[], $7::int[], $8::int[], $9::boolean[])
      WITH ORDINALITY AS batch (size, start, bytes, is_deferred, nth)
  ), stored AS (
    INSERT INTO events (seq, size, messages) SELECT seq, size, substring($10::bytea FROM start + 1 FOR bytes) FROM batch
  ), queued AS (
    INSERT INTO outbox (seq, size, is_deferred) SELECT seq, size, is_deferred FROM batch WHERE $11
  )
  INSERT INTO stream_runs (stream_number, position, seq)
  SELECT CASE WHEN assert_current(head.position = max(run.position) OVER (PARTITION BY id)) THEN number END,
    run.position, seq - from_end
  FROM run JOIN head USING (id) JOIN batch USING (nth)`;

export interface Publishing {
  readonly publish: boolean;
  /** Streams whose events wait in the outbox while any others do. */
  readonly isDeferred?: ((stream: string) => boolean) | undefined;
}

/** Fails as a conflict unless each stream still ends just before its first event here. */
export async function appendEvents(
  tx: Sql,
  events: readonly SignedEvent[],
  { publish, isDeferred = () => false }: Publishing,
): Promise<void> {
  if (events.length === 0) return;
  const waits = ({ event }: SignedEvent): boolean => isDeferred(event.streamid);
  const byStream = new Map(events.map(({ event }) => [event.streamid, [] as SignedEvent[]]));
  for (const each of events) byStream.get(each.event.streamid)?.push(each);
  const rows = intoRows(
    [...byStream.values()].flat(),
    ({ message }) => message,
    (one, other) => waits(one) !== waits(other),
  );
  const packed = rows.map((row) => pack(row.map(({ message }) => message)));
  let end = 0;
  await tx.query(APPEND, [
    ...columnsNamed(rows.flatMap(runsIn), 'stream', 'position', 'size', 'nth', 'fromEnd'),
    rows.map(({ length }) => length),
    packed.map(({ length }) => (end += length) - length),
    packed.map(({ length }) => length),
    rows.map((row) => row.some(waits)),
    Buffer.concat(packed),
    publish,
  ]);
}

function runsIn(row: readonly SignedEvent[], index: number) {
  let start = 0;
  return row.flatMap(({ event }, at) => {
    if (row[at + 1]?.event.streamid === event.streamid) return [];
    const size = at + 1 - start;
    start = at + 1;
    const { streamid: stream, streamposition: position } = event;
    return { stream, position, size, nth: index + 1, fromEnd: row.length - start };
  });
}
