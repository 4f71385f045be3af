import { randomUUID } from 'node:crypto';
import { isFreed, sourceOf, toMessage } from '#contracts';
import { connectPostgres, Database, DatabaseBus, readClockMs, readOffsets, rebuild } from '#eventing';
import { CALLER_HEADER, createLogger, encodeCaller, InternalTokenSource, startService } from '#service';
import { canonicalJson, generateSigningKeyPem, readSigningKey, signText } from '#signing';
import {
  Api,
  createScratchDatabase,
  officeTerms,
  queryOnce,
  SETTABLE_CLOCK,
  settingClock,
  storedEvents,
  TEST_POSTGRES,
  until,
} from '#testing';
import { mandatePolicy } from './index.js';

const ADMIN = { id: 'key-admin', name: 'admin', role: 'admin' };
export const AGENT = { id: 'key-agent', name: 'buyer', role: 'agent' };

/** Two replicas in this process on real Postgres, so that a test can set the database's clock and speak as the executor. */
export async function startPolicy() {
  const scratch = await createScratchDatabase(TEST_POSTGRES);
  await queryOnce(scratch.url, SETTABLE_CLOCK);
  const pems = Object.fromEntries(
    ['gateway', 'mandate-policy', 'payment-executor'].map((name) => [name, generateSigningKeyPem()]),
  );
  const keyOf = (service) => readSigningKey(pems[service]);
  const connections = (schema) => connectPostgres({ url: scratch.url }, schema);
  const busDatabase = new Database(connections('bus'));
  const bus = await DatabaseBus.open(busDatabase);
  const logger = createLogger('test', 'error');
  const environment = {
    OUTLAY_DEPLOYMENT: 'test',
    OUTLAY_PORT: '0',
    OUTLAY_SIGNING_KEY: pems['mandate-policy'],
    OUTLAY_ISSUER_KEY: generateSigningKeyPem(),
    OUTLAY_TRUSTED_KEYS: JSON.stringify({
      keys: Object.keys(pems).map((service) => ({ ...keyOf(service).publicJwk, service })),
    }),
  };
  const infrastructure = { connections, transport: (service) => bus.transportFor(service, logger) };
  const replicas = await Promise.all(
    [0, 1].map(() => startService(mandatePolicy, environment, infrastructure, logger)),
  );
  const database = replicas[0].get(Database);
  const executor = bus.transportFor('payment-executor', logger);
  const positions = new Map();
  let turn = 0;

  async function call(method, path, body, caller = ADMIN, headers = {}) {
    const authorization = new InternalTokenSource(
      sourceOf('test', 'mandate-policy'),
      keyOf('gateway'),
    ).authorization();
    const answer = await new Api(replicas[turn++ % 2].url).send(method, path, body, {
      ...headers,
      authorization,
      [CALLER_HEADER]: encodeCaller(caller),
    });
    if (answer.status >= 500) throw new Error(answer.bytes.toString());
    return answer.body;
  }

  return {
    database,
    url: scratch.url,
    replica: replicas[0],
    replicas,
    call,
    storedEvents: () => storedEvents({ sql: (text) => database.query(text) }, 'mandate_policy'),
    register: (changes) =>
      call('POST', '/v1/mandates', officeTerms('buyer', { nonce: randomUUID(), ...changes })),
    async propose(mandate, amount, changes = {}, caller = AGENT) {
      const proposal = {
        mandateId: mandate.id,
        amount,
        currency: 'EUR',
        payee: 'bookshop',
        audience: 'office',
        intent: 'purchase',
        ...changes,
      };
      const submission = { caller, proposal, idempotencyKey: randomUUID() };
      const send = async (isApart) =>
        (await call('POST', '/internal/decisions', [{ ...submission, isApart }]))[0];
      // As the gateway does.
      const shared = await send(false);
      return (shared.isSlow ? await send(true) : shared).payment;
    },
    /** Publishes the executor's outcome, with `payment.fee` unless it is freed, and returns once it has been consumed. */
    async report(payment, rootId, status, position = (positions.get(payment.id) ?? 0) + 1) {
      positions.set(payment.id, position);
      const event = {
        specversion: '1.0',
        id: randomUUID(),
        source: sourceOf('test', 'payment-executor'),
        type: 'outlay.payment.outcome-recorded.v1',
        time: new Date().toISOString(),
        streamid: payment.id,
        streamposition: position,
        partitionkey: rootId,
        data: {
          paymentId: payment.id,
          rootId,
          outcome: { status, paypalIds: {}, fee: isFreed(status) ? undefined : payment.fee },
          transfer: { amount: payment.amount, currency: 'EUR' },
        },
      };
      const [{ nextOffset }] = await executor.publish([
        {
          topic: 'payments',
          key: rootId,
          message: toMessage(signText(canonicalJson(event), keyOf('payment-executor'))),
        },
      ]);
      await until(async () =>
        (await readOffsets(database, 'consumed')).some(
          (each) => each.topic === 'payments' && each.nextOffset >= nextOffset,
        ),
      );
    },
    /** Until `tx` ends, `events` is the table of a row for each event that older migrations read. */
    async unpackEvents(tx, edit = (message) => message) {
      const entries = await storedEvents({ sql: (text) => tx.query(text) }, 'mandate_policy');
      await tx.query(
        `CREATE TEMP TABLE events ON COMMIT DROP AS SELECT message, event ->> 'streamid' AS stream, event ->> 'type' AS type,
           (event ->> 'streamposition')::bigint AS position
         FROM unnest($1::text[]) AS message, LATERAL (SELECT message::jsonb -> 'event' AS event) AS parsed`,
        [entries.map(({ message }) => edit(message))],
      );
    },
    /** Sets the database's clock, which goes on running from there. The replicas' own stays as it is. */
    travelTo: (instant) => database.query(settingClock(new Date(instant).getTime() - Date.now())),
    now: () => readClockMs(database),
    rebuild: () => rebuild(database, mandatePolicy.projection, () => {}),
    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop()));
      await busDatabase.close();
      await scratch.drop();
    },
  };
}
