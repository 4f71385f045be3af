import { DATA_FORMAT, sourceOf, toMessage } from '#contracts';
import { generateSigningKeyPem, readSigningKey, signText } from '#signing';
import { createScratchDatabase, describeWith, eventually, TEST_KAFKA, TEST_POSTGRES, until } from '#testing';
import {
  checkRestoreStatus,
  connectPostgres,
  Consumer,
  Database,
  DatabaseBus,
  EventStore,
  findHoles,
  KafkaTransport,
  Keyring,
  listDeadLetters,
  listHoles,
  migrate,
  openDatabase,
  OutboxRelay,
  readConsumed,
  readEvents,
  readOffsets,
  readPublished,
  requestReplay,
} from './index.js';

const logger = { debug() {}, warn() {}, error() {} };
const newKey = () => readSigningKey(generateSigningKeyPem());
const signingKey = newKey();
const keyring = new Keyring('test', [{ ...signingKey.publicJwk, service: 'gateway' }]);
const newEvent = (stream, keyId) => ({
  type: 'key.revoked',
  stream,
  data: { keyId, by: { id: 'a', name: 'a', role: 'admin' } },
});
const keyIdOf = (message) => JSON.parse(message.toString()).event.data.keyId;

for (const kind of ['database', 'Kafka']) {
  describeWith({ Postgres: TEST_POSTGRES, Kafka: kind === 'database' || TEST_KAFKA })(
    `eventing through the ${kind} transport`,
    () => {
      let scratch, database, busDatabase, transport, eventStore;

      const eventStoreOf = (key, deployment = 'test') =>
        new EventStore({
          source: sourceOf(deployment, 'gateway'),
          signingKey: key,
          projection: { tables: [], apply: async () => {} },
          onCommitted() {},
        });
      const record = (newEvents, by = eventStore) => database.transaction((tx) => by.record(tx, newEvents));
      const drain = async (relay = new OutboxRelay(database, transport)) =>
        until(async () => !(await relay.publishBatch()));
      const published = async () => {
        const messages = [];
        await transport.read(
          await transport.ranges(['access']),
          async (batch) => messages.push(...batch) > 0,
        );
        return messages;
      };
      const consumerWith = (handle, ring = keyring) =>
        new Consumer({
          database,
          keyring: ring,
          handlers: new Map([
            ['access', { types: ['key.revoked'], handle: (events, tx) => handle(tx, events) }],
          ]),
          logger,
        });
      const batchOf = (...messages) => ({
        topic: 'access',
        partition: 0,
        nextOffset: 1,
        messages: messages.map((each) => Buffer.from(each)),
      });
      const collect = (seen) => async (_tx, events) =>
        void seen.push(...events.map(({ event }) => event.data.keyId));

      beforeEach(async () => {
        scratch = await createScratchDatabase(TEST_POSTGRES);
        database = await openDatabase(connectPostgres({ url: scratch.url }, 'gateway'), { migrations: [] });
        await migrate(database, { migrations: [] });
        busDatabase = new Database(connectPostgres({ url: scratch.url }, 'bus'));
        const kafka = {
          connection: { brokers: [TEST_KAFKA] },
          prefix: `${scratch.name}.`,
          partitions: 1,
          replicationFactor: 1,
          sessionTimeoutMs: 6000,
        };
        transport =
          kind === 'Kafka'
            ? new KafkaTransport(kafka, 'gateway', logger)
            : (await DatabaseBus.open(busDatabase)).transportFor('gateway', logger);
        await checkRestoreStatus({ service: 'gateway', database, transport, keyring, consumedTopics: [] });
        eventStore = eventStoreOf(signingKey);
      });

      afterEach(async () => {
        await Promise.all([transport.close(), database.close(), busDatabase.close()]);
        await scratch.drop();
      });

      it('publishes a transaction that stayed open while a later one committed', async () => {
        await database.transaction(async (tx) => {
          await eventStore.record(tx, [newEvent('a', '1000')]);
          await record([newEvent('b', '1001')]);
          await drain();
        });
        await drain();
        expect((await published()).map(keyIdOf)).toEqual(['1001', '1000']);
      });

      it('names a damaged row, and publishes those behind it', async () => {
        await record([newEvent('a', '1')]);
        await database.query('UPDATE events SET messages = substr(messages, 1, 30)');
        await record([newEvent('a', '2')]);
        await expect(new OutboxRelay(database, transport).publishBatch()).rejects.toThrow('is damaged');
        await drain();
        expect((await published()).map(keyIdOf)).toEqual(['2']);
      });

      it('keeps stream order and goes on when the first of two relays stalls', async () => {
        await record([newEvent('a', '1'), newEvent('a', '2')]);
        let wake;
        const stalled = new OutboxRelay(database, {
          publish: (messages) =>
            new Promise((resolve) => (wake = resolve)).then(() => transport.publish(messages)),
        });
        const stalling = stalled.publishBatch();
        await until(() => wake);
        await record([newEvent('a', '3')]);
        await database.query(`UPDATE leases SET expires_at = now() - interval '1 second'`);
        await drain();
        wake();
        await stalling;
        const messages = await published();
        expect(messages.map(keyIdOf)).toEqual(['1', '2', '3', '1', '2']);
        const seen = [];
        await consumerWith(collect(seen)).consume(batchOf(...messages));
        expect(seen).toEqual(['1', '2', '3']);
      });

      it('delivers the signed bytes untouched, and again after a handler fails', async () => {
        const [{ message }] = await record([newEvent('a', '1.10 日本 9007199254740993')]);
        await drain();
        const deliveries = [];
        const subscription = transport.subscribe(['access'], async ({ messages }) => {
          if (deliveries.push(messages[0].toString()) === 1) throw new TypeError('once');
        });
        await eventually(async () =>
          expect(await transport.committed(['access'])).toMatchObject([{ nextOffset: 1 }]),
        );
        await subscription.stop();
        expect(deliveries).toEqual([message, message]);
      });

      if (kind === 'Kafka') return;

      it('gives concurrent writers gapless positions', async () => {
        await Promise.all(
          Array.from({ length: 20 }, (_, n) =>
            record(
              n % 2 ? [newEvent('a', 'x'), newEvent('b', 'x')] : [newEvent('b', 'x'), newEvent('a', 'x')],
            ),
          ),
        );
        for (const stream of ['a', 'b'])
          expect(
            (await readEvents(database, [stream], 'key.revoked')).map((event) => event.streamposition),
          ).toEqual(Array.from({ length: 20 }, (_, at) => at + 1));
      });

      it("forgets a lost topic's offsets, and none that it has read of the new one", async () => {
        const [{ message }] = await record([newEvent('a', '1')]);
        const read = (partition, count, nextOffset = count) =>
          consumerWith(collect([])).consume({
            ...batchOf(...Array(count).fill(message)),
            partition,
            nextOffset,
          });
        await Promise.all([read(0, 5), read(1, 5)]);
        const ofOldTopic = await readConsumed(database);
        await read(0, 1);
        await findHoles(database, {
          committed: [],
          consumed: ofOldTopic,
          ranges: [{ topic: 'access', partition: 0, low: 0, high: 2 }],
        });
        await read(0, 1, 2);
        expect(await listHoles(database)).toEqual([]);
        expect((await readOffsets(database, 'consumed')).map(({ nextOffset }) => nextOffset).sort()).toEqual([
          0, 2,
        ]);
      });

      it('keeps its offset in a new topic that it has read as far as the old one', async () => {
        const [{ message }] = await record([newEvent('a', '1')]);
        const readAll = () =>
          consumerWith(collect([])).consume({ ...batchOf(message, message), nextOffset: 2 });
        const stillEmpty = { committed: [], ranges: [{ topic: 'access', partition: 0, low: 0, high: 0 }] };
        await readAll();
        const consumed = await readConsumed(database);
        await readAll();
        await findHoles(database, { ...stillEmpty, consumed });
        expect(await readOffsets(database, 'consumed')).toMatchObject([{ nextOffset: 2 }]);

        await findHoles(database, { ...stillEmpty, consumed: await readConsumed(database) });
        expect(await readOffsets(database, 'consumed')).toMatchObject([{ nextOffset: 0 }]);
      });

      it.each([
        ['behind the database', 1, []],
        ['level with the database', 2, []],
        ['ahead of the database', 5, [{ messages: 3 }]],
        ['past the end, as in an old topic', 6, []],
      ])(
        'notes a hole only for what a group will not read: one that is %s',
        async (_where, nextOffset, holes) => {
          const [{ message }] = await record([newEvent('a', '1')]);
          await consumerWith(collect([])).consume({ ...batchOf(message, message), nextOffset: 2 });
          const place = { topic: 'access', partition: 0 };
          for (let check = 0; check < 2; check++)
            await findHoles(database, {
              committed: [{ ...place, nextOffset }],
              consumed: await readConsumed(database),
              ranges: [{ ...place, low: 0, high: 5 }],
            });
          expect(await listHoles(database)).toMatchObject(holes);
        },
      );

      it.each([
        ['count', 513, 1, 512],
        ['size', 3, 400_000, 2],
      ])('ends a fill on the first page that is not full by %s', async (_bound, count, chars, inFirst) => {
        await record(Array.from({ length: count }, () => newEvent('a', 'x'.repeat(chars))));
        await database.query('DELETE FROM outbox');
        const first = await readPublished(database, 'access', '0');
        const second = await readPublished(database, 'access', first.through);
        expect([first.messages.length, second.messages.length, second.through]).toEqual([inFirst, 1, null]);
      });

      it('does not let a forgery shadow the event whose id it took', async () => {
        const [{ message }] = await record([newEvent('a', 'real')]);
        const [foreign] = await record([newEvent('a', 'foreign')], eventStoreOf(signingKey, 'other'));
        const seen = [];
        await consumerWith(collect(seen)).consume(
          batchOf(message.replace('real', 'fake'), Buffer.from([0xff]), foreign.message, message),
        );
        expect(seen).toEqual(['real']);
        expect(await listDeadLetters(database)).toHaveLength(3);
      });

      it('sets aside only the event that breaks the handler, with none of its effects', async () => {
        await database.query('CREATE TABLE effects (id int)');
        const events = await record([newEvent('a', '1'), newEvent('a', 'two'), newEvent('a', '3')]);
        await consumerWith(async (tx, batch) => {
          for (const { event } of batch)
            await tx.query('INSERT INTO effects VALUES ($1)', [event.data.keyId]);
        }).consume(batchOf(...events.map(({ message }) => message)));
        expect(await database.query('SELECT id FROM effects ORDER BY id')).toEqual([{ id: 1 }, { id: 3 }]);
        expect(await listDeadLetters(database)).toMatchObject([{ reason: expect.stringContaining('two') }]);
      });

      it('keeps an event of a newer release as a dead letter, and leaves it there', async () => {
        const [future] = await record([newEvent('a', 'future')]);
        const text = future.signed.text.replace('revoked.v1', 'revoked.v99');
        const seen = [];
        const consumer = consumerWith(collect(seen));
        await consumer.consume(batchOf(toMessage(signText(text, signingKey))));
        expect([await consumer.replayDeadLetters(), seen]).toEqual([false, []]);
        expect(await listDeadLetters(database)).toMatchObject([
          { reason: expect.stringContaining('replayed after an upgrade') },
        ]);
      });

      it('is fit for this release alone once it is migrated', async () => {
        const isFitFor = (call) =>
          database.query(`SELECT ${call}`).then(
            () => true,
            () => false,
          );
        const calls = ['assert_fit()', `assert_fit(${DATA_FORMAT - 1})`, `assert_fit(${DATA_FORMAT})`];
        expect(await Promise.all(calls.map(isFitFor))).toEqual([false, false, true]);
      });

      it('replays a set-aside message once its key is trusted', async () => {
        const rotated = newKey();
        const [{ message }] = await record([newEvent('a', 'early')], eventStoreOf(rotated));
        const seen = [];
        await consumerWith(collect(seen)).consume(batchOf(message));
        await requestReplay(database, 'all');
        await consumerWith(
          collect(seen),
          new Keyring('test', [{ ...rotated.publicJwk, service: 'gateway' }]),
        ).replayDeadLetters();
        expect([seen, await listDeadLetters(database)]).toEqual([['early'], []]);
      });
    },
  );
}
