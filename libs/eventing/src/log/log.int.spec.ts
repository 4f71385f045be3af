import fc from 'fast-check';
import { toMessage } from '#contracts';
import { canonicalJson } from '#signing';
import { createScratchDatabase, describeIn, TEST_POSTGRES } from '#testing';
import {
  appendEvents,
  connectPostgres,
  isConflict,
  isDefect,
  migrate,
  openDatabase,
  outboxState,
  parseMessage,
  readAt,
  readLog,
  readStreams,
} from '../index.js';

const eventAt = (stream, position, chars = 0) => {
  const event = { data: 'é'.repeat(chars), streamid: stream, streamposition: position, type: 'any' };
  return parseMessage(toMessage({ text: canonicalJson(event), kid: 'kid', signature: 's'.repeat(86) }));
};
const messagesOf = (entries) => entries.map(({ message }) => message);

describeIn('postgres')('the log', () => {
  let scratch, database;
  beforeEach(async () => {
    scratch = await createScratchDatabase(TEST_POSTGRES);
    database = await openDatabase(connectPostgres({ url: scratch.url }, 'gateway'), { migrations: [] });
  });
  afterEach(async () => {
    await database.close();
    await scratch.drop();
  });

  const append = (events) =>
    appendEvents(database, events, { publish: true, isDeferred: (stream) => stream === 'c' });
  async function wholeLog() {
    const entries = [];
    for (let page; (page = await readLog(database, entries.at(-1)?.seq ?? 0)).length > 0;)
      entries.push(...page);
    return entries;
  }

  it('gives back each event by its place, by its stream and in order, however they were batched', async () => {
    await migrate(database, { migrations: [] });
    const streams = { a: [], b: [], c: [] };
    const event = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom(0, 0, 0, 900, 30_000, 60_000));
    for (const batch of fc.sample(fc.array(event, { maxLength: 200, size: 'max' }), { seed: 1, numRuns: 8 }))
      await append(
        batch.map(([id, chars]) => {
          streams[id].push(eventAt(id, streams[id].length + 1, chars));
          return streams[id].at(-1);
        }),
      );
    const log = await wholeLog();
    for (const [stream, events] of Object.entries(streams)) {
      const expected = messagesOf(events);
      expect(messagesOf(log).filter((message) => message.includes(`"streamid":"${stream}"`))).toEqual(
        expected,
      );
      expect(messagesOf(await readStreams(database, [stream]))).toEqual(expected);
      expect(messagesOf(await readStreams(database, [stream], 70, 9))).toEqual(expected.slice(70, 79));
      const places = [0, 1, 65, events.length, events.length + 1].map((position) => ({ stream, position }));
      expect(messagesOf(await readAt(database, places))).toEqual([
        expected[0],
        expected[64],
        expected.at(-1),
      ]);
    }
    expect(await database.query('SELECT sum(size)::int FROM outbox WHERE is_deferred')).toEqual([
      { sum: streams.c.length },
    ]);
  });

  it.each([
    ['has grown', 'a', 2],
    ['is shorter', 'a', 4],
    ['does not exist', 'b', 2],
  ])('takes nothing of a batch if one of its streams %s', async (_how, stream, position) => {
    await migrate(database, { migrations: [] });
    await append([eventAt('a', 1), eventAt('a', 2)]);
    expect(await append([eventAt('c', 1), eventAt(stream, position)]).catch(isConflict)).toBe(true);
    expect(await wholeLog()).toHaveLength(2);
  });

  it('names a damaged row, as a defect', async () => {
    await migrate(database, { migrations: [] });
    await append([eventAt('a', 1)]);
    const [{ seq }] = await database.query(
      'UPDATE events SET messages = substr(messages, 1, 30) RETURNING seq',
    );
    const error = await wholeLog().catch((thrown) => thrown);
    expect([error.message, isDefect(error)]).toEqual([
      expect.stringContaining(`seq ${seq} is damaged`),
      true,
    ]);
  });

  it('keeps the number of each stored event through a migration that is interrupted', async () => {
    const interrupt = () => {
      throw new Error('Interrupted');
    };
    class Stop1801000007999 {
      up = interrupt;
    }
    const stopped = { migrations: [Stop1801000007999] };
    const old = await openDatabase(connectPostgres({ url: scratch.url }, 'gateway'), stopped);
    await expect(migrate(old, stopped).finally(() => old.close())).rejects.toThrow('Interrupted');
    const heads = [0, 0, 0];
    // Rolled-back transactions have left gaps.
    const before = Array.from({ length: 11_000 }, (_, at) => {
      const stream = (at >> 2) % 3;
      const { message } = eventAt(`s${stream}`, ++heads[stream]);
      return { seq: 1 + at + Math.floor(at / 97), stream: `s${stream}`, position: heads[stream], message };
    });
    await database.query(
      `WITH stored AS (
         INSERT INTO events OVERRIDING SYSTEM VALUE SELECT seq, stream, position, 'any', stream, message
         FROM json_populate_recordset(NULL::events, $1) RETURNING *
       ), queued AS (INSERT INTO outbox (seq) SELECT max(seq) FROM stored)
       INSERT INTO streams SELECT stream, max(position) FROM stored, setval('events_seq_seq', 20000) GROUP BY 1`,
      [JSON.stringify(before)],
    );

    const progress = [];
    const onProgress = ({ done }) => progress.push(done) === 2 && interrupt();
    await expect(migrate(database, { migrations: [] }, { onProgress })).rejects.toThrow('Interrupted');
    await migrate(database, { migrations: [] }, { onProgress });
    expect(progress).toEqual([4_999, 9_999, 9_999, 10_999].map((at) => before[at].seq));

    const log = await wholeLog();
    expect(log.map(({ seq, message }) => [seq, message])).toEqual(
      before.map(({ seq, message }) => [seq, message]),
    );
    expect([log[0].isPublished, log.at(-1).isPublished]).toEqual([true, false]);
    expect((await outboxState(database)).events).toBeLessThanOrEqual(64);
    await append([eventAt('s1', heads[1] + 1)]);
    const stream = await readStreams(database, ['s1']);
    expect(messagesOf(stream.slice(0, -1))).toEqual(
      messagesOf(before.filter((each) => each.stream === 's1')),
    );
    expect(stream.at(-1).seq).toBeGreaterThan(20_000);
  });
});
