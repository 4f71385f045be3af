import { sourceOf } from '#contracts';
import { generateSigningKeyPem, readSigningKey } from '#signing';
import { createScratchDatabase, describeWith, TEST_POSTGRES, until } from '#testing';
import {
  checkRestoreStatus,
  connectPostgres,
  Database,
  DatabaseBus,
  EventStore,
  Keyring,
  migrate,
  openDatabase,
  OutboxRelay,
  readLog,
  recover,
} from '../index.js';

const logger = { debug() {}, warn() {}, error() {} };
const service = 'mandate-policy';
const signingKey = readSigningKey(generateSigningKeyPem());
const keyring = new Keyring('test', [{ ...signingKey.publicJwk, service }]);
const projection = { tables: [], apply: async () => {} };

describeWith({ Postgres: TEST_POSTGRES })('an approval, when one of its two topics takes nothing', () => {
  let scratch, database, busDatabase, transport, store;

  beforeEach(async () => {
    scratch = await createScratchDatabase(TEST_POSTGRES);
    database = await openDatabase(connectPostgres({ url: scratch.url }, 'mandate_policy'), {
      migrations: [],
    });
    await migrate(database, { migrations: [] });
    busDatabase = new Database(connectPostgres({ url: scratch.url }, 'bus'));
    transport = (await DatabaseBus.open(busDatabase)).transportFor(service, logger);
    store = { service, database, transport, keyring, consumedTopics: [] };
    await checkRestoreStatus(store);
    const eventStore = new EventStore({
      source: sourceOf('test', service),
      signingKey,
      projection,
      onCommitted() {},
    });
    await database.transaction((tx) =>
      eventStore.record(tx, [{ type: 'payment.approved', stream: 'm', data: { paymentId: 'p' } }]),
    );
  });

  afterEach(async () => {
    await Promise.all([transport.close(), database.close(), busDatabase.close()]);
    await scratch.drop();
  });

  /** As when one partition's leader is lost: the other brokers take their part of the batch. */
  async function publishWithout(topic) {
    const publish = async (messages) => {
      const others = messages.filter((message) => message.topic !== topic);
      const acknowledged = others.length > 0 ? await transport.publish(others) : [];
      if (others.length < messages.length) throw new Error('No leader');
      return acknowledged;
    };
    await expect(new OutboxRelay(database, { publish }).publishBatch()).rejects.toThrow('No leader');
  }
  async function publishAll() {
    const relay = new OutboxRelay(database, transport);
    await until(async () => !(await relay.publishBatch()));
  }
  const sizeOf = async (topic) => (await transport.ranges([topic])).reduce((sum, { high }) => sum + high, 0);

  it('does not reach the executor while a failover could lose it', async () => {
    await publishWithout('mandates');
    expect(await sizeOf('decisions.approved')).toBe(0);
  });

  it('reaches the executor after it has been recovered from the other topic', async () => {
    await publishWithout('decisions.approved');
    await database.query('TRUNCATE events, outbox, streams, stream_runs');
    const broker = Object.assign(Object.create(transport), { isIndependent: true });
    expect(await recover({ ...store, transport: broker }, { projection, onProgress() {} })).toBe(1);
    await publishAll();
    expect(await sizeOf('decisions.approved')).toBe(1);
  });

  it('is published after it came back from an export without a broker, though the first recovery was cut off', async () => {
    const archive = (await readLog(database, 0)).map(({ message }) => message);
    await database.query('TRUNCATE events, outbox, streams, stream_runs');
    const options = { projection, archive, onProgress() {} };
    const beforeResuming = () => Promise.reject(new Error('Cut off'));
    await expect(recover(store, { ...options, beforeResuming })).rejects.toThrow('Cut off');
    expect(await recover(store, options)).toBe(0);
    await publishAll();
    expect(await sizeOf('mandates')).toBe(1);
  });
});
