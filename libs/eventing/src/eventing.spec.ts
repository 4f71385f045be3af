import { sourceOf } from '#contracts';
import { generateSigningKeyPem, readSigningKey } from '#signing';
import { createScratchDatabase, describeWith, eventually, TEST_KAFKA, TEST_POSTGRES, until } from '#testing';
import {
  checkFitness,
  connectPostgres,
  Consumer,
  Database,
  DatabaseBus,
  Journal,
  KafkaTransport,
  Keyring,
  listSetAside,
  migrate,
  openDatabase,
  Relay,
  requestReplay,
} from './index.js';

const logger = { debug() {}, warn() {}, error() {} };
const newKey = () => readSigningKey(generateSigningKeyPem());
const signingKey = newKey();
const keyring = new Keyring('test', [{ ...signingKey.publicJwk, service: 'gateway' }]);
const draft = (stream, keyId) => ({
  type: 'outlay.key.revoked.v1',
  stream,
  data: { keyId, by: { id: 'a', name: 'a', role: 'admin' } },
});
const keyIdOf = (message) => JSON.parse(message.toString()).event.data.keyId;

for (const kind of ['database', 'Kafka']) {
  describeWith({ Postgres: TEST_POSTGRES, Kafka: kind === 'database' || TEST_KAFKA })(
    `eventing through the ${kind} transport`,
    () => {
      let scratch, database, busDatabase, transport, journal;

      const journalOf = (key, deployment = 'test') =>
        new Journal({
          source: sourceOf(deployment, 'gateway'),
          signingKey: key,
          projection: { tables: [], apply: async () => {} },
          onCommitted() {},
        });
      const record = (drafts, by = journal) => database.transaction((tx) => by.record(tx, drafts));
      const drain = async (relay = new Relay(database, transport)) =>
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
          interest: { topics: ['access'], types: ['outlay.key.revoked.v1'] },
          handler: { handle },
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
        await checkFitness({ service: 'gateway', database, transport, keyring, consumedTopics: [] });
        journal = journalOf(signingKey);
      });

      afterEach(async () => {
        await Promise.all([transport.close(), database.close(), busDatabase.close()]);
        await scratch.drop();
      });

      it('publishes a transaction that stayed open while a later one committed', async () => {
        await database.transaction(async (tx) => {
          await journal.record(tx, [draft('a', '1000')]);
          await record([draft('b', '1001')]);
          await drain();
        });
        await drain();
        expect((await published()).map(keyIdOf)).toEqual(['1001', '1000']);
      });

      it('keeps stream order and goes on when the first of two relays stalls', async () => {
        await record([draft('a', '1'), draft('a', '2')]);
        let wake;
        const stalled = new Relay(database, {
          publish: (messages) =>
            new Promise((resolve) => (wake = resolve)).then(() => transport.publish(messages)),
        });
        const stalling = stalled.publishBatch();
        await until(() => wake);
        await record([draft('a', '3')]);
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
        const [{ message }] = await record([draft('a', '1.10 日本 9007199254740993')]);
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
            record(n % 2 ? [draft('a', 'x'), draft('b', 'x')] : [draft('b', 'x'), draft('a', 'x')]),
          ),
        );
        expect(
          await database.query('SELECT count(*)::int, max(position)::int FROM events GROUP BY stream'),
        ).toEqual(Array(2).fill({ count: 20, max: 20 }));
      });

      it('does not let a forgery shadow the event whose id it took', async () => {
        const [{ message }] = await record([draft('a', 'real')]);
        const [foreign] = await record([draft('a', 'foreign')], journalOf(signingKey, 'other'));
        const seen = [];
        await consumerWith(collect(seen)).consume(
          batchOf(message.replace('real', 'fake'), Buffer.from([0xff]), foreign.message, message),
        );
        expect(seen).toEqual(['real']);
        expect(await listSetAside(database)).toHaveLength(3);
      });

      it('sets aside only the event that breaks the handler, with none of its effects', async () => {
        await database.query('CREATE TABLE effects (id int)');
        const events = await record([draft('a', '1'), draft('a', 'two'), draft('a', '3')]);
        await consumerWith(async (tx, batch) => {
          for (const { event } of batch)
            await tx.query('INSERT INTO effects VALUES ($1)', [event.data.keyId]);
        }).consume(batchOf(...events.map(({ message }) => message)));
        expect(await database.query('SELECT id FROM effects ORDER BY id')).toEqual([{ id: 1 }, { id: 3 }]);
        expect(await listSetAside(database)).toMatchObject([{ reason: expect.stringContaining('two') }]);
      });

      it('replays a set-aside message once its key is trusted', async () => {
        const rotated = newKey();
        const [{ message }] = await record([draft('a', 'early')], journalOf(rotated));
        const seen = [];
        await consumerWith(collect(seen)).consume(batchOf(message));
        await requestReplay(database, 'all');
        await consumerWith(
          collect(seen),
          new Keyring('test', [{ ...rotated.publicJwk, service: 'gateway' }]),
        ).replayRequested();
        expect([seen, await listSetAside(database)]).toEqual([['early'], []]);
      });
    },
  );
}
