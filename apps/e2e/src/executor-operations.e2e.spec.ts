import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sourceOf } from '#contracts';
import { captureRequest, PayPalClient, type WebhookEventPage } from '#paypal-client';
import { createLogger, InternalTokenSource, kafkaFrom } from '#service';
import { readSigningKey } from '#signing';
import {
  Api,
  describeIn,
  describeWith,
  eventually,
  freePort,
  mustRun,
  PayPalTap,
  postgresProgram,
  runInProcess,
  SeparateOutlay,
  sharedData,
  until,
  type Replica,
  type Settings,
} from '#testing';
import { CallHolder, Gate, installGates, withApprovalsDelayed } from './executor-gates.fixture.js';
import { NEVER_PAID, PAID_ONCE, Purchase, RAILS, reservedWith } from './paypal.fixture.js';

const DEADLINE_SECONDS = 10;

describeIn('separate')('operating the executor', () => {
  let outlay: SeparateOutlay;
  let tap: PayPalTap;
  let holder: CallHolder;
  let executor: Replica;

  beforeAll(async () => {
    tap = await PayPalTap.start();
    holder = new CallHolder(tap);
    outlay = await SeparateOutlay.start({
      processes: ['payment-executor'],
      replicas: { 'payment-executor': 2 },
      settingsOf: {
        'payment-executor': {
          OUTLAY_PAYPAL_URL: tap.url,
          OUTLAY_EXECUTOR_LEASE_MS: '2000',
          OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '4000',
        },
        'mandate-policy': { OUTLAY_APPROVAL_SECONDS: String(DEADLINE_SECONDS) },
      },
    });
    tap.target = outlay.access.simulatorUrl;
    executor = outlay.replica('payment-executor');
    await outlay.replica('payment-executor', 1).stop();
    await installGates(outlay);
  }, 180_000);
  afterAll(() => Promise.all([outlay?.stop(), tap.close()]));

  const count = async (table: string): Promise<number> =>
    (await outlay.sql(`SELECT FROM payment_executor.${table}`)).length;
  const spendingCalls = (): number =>
    tap.calls.filter(({ headers }) => headers['paypal-request-id'] !== undefined).length;
  const sendsOf = ({ id }: Purchase): number =>
    tap.calls.filter(({ method, body }) => method === 'POST' && body.includes(id)).length;
  const paid = async (purchase: Purchase): Promise<Purchase> => {
    await (await purchase.approveAsPayer()).reaches('paid');
    return purchase;
  };

  const consumed = async () =>
    (
      await outlay.sql(
        `SELECT sum(next_offset)::int FROM payment_executor.topic_offsets WHERE direction = 'consumed'`,
      )
    )[0].sum;

  it('pays nothing twice when its consumer group is rewound to zero', async () => {
    const purchases = await Promise.all(RAILS.map(async (rail) => paid(await Purchase.make(outlay, rail))));
    const callsBefore = spendingCalls();
    expect(await executor.stop()).toBe(0);
    await kafkaFrom(executor.settings)('payment-executor', createLogger('test', 'silent')).rewind([
      'decisions.approved',
    ]);
    await outlay.sql(`DELETE FROM payment_executor.topic_offsets WHERE direction = 'consumed'`);
    await executor.start();
    await eventually(async () => expect([await consumed(), await count('work')]).toEqual([RAILS.length, 0]));
    expect(spendingCalls()).toBe(callsBefore);
    for (const purchase of purchases) expect(await purchase.books()).toEqual(PAID_ONCE);
  });

  it('fences a payment that is resolved before its approval arrives', async () => {
    const received = await consumed();
    const purchase = await withApprovalsDelayed(outlay, async () => {
      const made = await Purchase.make(outlay, 'payout');
      await outlay.admin.must('POST', `/v1/payments/${made.id}/resolve`, {
        outcome: 'failed',
        reason: 'Ordered by mistake.',
      });
      return made;
    });
    await eventually(async () => expect([await consumed(), await count('work')]).toEqual([received + 1, 0]));
    expect([sendsOf(purchase), await purchase.books()]).toEqual([0, NEVER_PAID]);
  });

  it('adopts a capture that PayPal calls "already captured"', async () => {
    const held = holder.hold('before', ({ path }) => path.endsWith('/capture'));
    const purchase = await (await Purchase.make(outlay, 'order')).approveAsPayer();
    await held.isReached;
    const { OUTLAY_PAYPAL_CLIENT_ID: clientId = '', OUTLAY_PAYPAL_CLIENT_SECRET: clientSecret = '' } =
      executor.settings;
    const other = new PayPalClient({
      environment: 'simulator',
      baseUrl: tap.target,
      clientId,
      clientSecret,
      timeoutMs: 30_000,
    });
    await other.sendOrder(captureRequest('another-key', (await purchase.read()).paypalIds.orderId ?? ''));
    await other.close();
    held.release(true);
    await purchase.reaches('paid');
    expect(tap.calls.some(({ reply }) => reply?.text.includes('ORDER_ALREADY_CAPTURED'))).toBe(true);
    expect(await purchase.books()).toEqual(PAID_ONCE);
  });

  it('lets a replica wake from a pause without paying again', async () => {
    const held = holder.hold('before', ({ path }) => path === '/v1/payments/payouts');
    const onTheWire = await Purchase.make(outlay, 'payout');
    await held.isReached;
    const gate = await Gate.shut(outlay, 'events');
    await gate.isShut;
    const unsent = await Purchase.make(outlay, 'refund');
    await gate.caught();
    executor.signal('SIGSTOP');
    await gate.open();

    const successor = await outlay.replica('payment-executor', 1).start();
    await Promise.all([onTheWire.reaches('paid'), unsent.reaches('paid')]);
    held.release(true);
    executor.signal('SIGCONT');
    await eventually(async () => {
      expect(executor.output).toContain('too late to send');
      expect(tap.calls.some(({ reply }) => reply?.text.includes('SENDER_BATCH_ID'))).toBe(true);
    });
    await successor.stop();
    expect([sendsOf(onTheWire), sendsOf(unsent)]).toEqual([2, 1]);
    for (const purchase of [onTheWire, unsent]) expect(await purchase.books()).toEqual(PAID_ONCE);
  });

  it('frees no spent budget after a restore that lost its attempts', async () => {
    const [url, dump] = [outlay.database?.url ?? '', join(outlay.folder, 'executor.dump')];
    await mustRun(postgresProgram('pg_dump') ?? 'pg_dump', [
      '-Fc',
      '-n',
      'payment_executor',
      '-f',
      dump,
      url,
    ]);
    const [published, order] = await Promise.all([
      Purchase.make(outlay, 'payout').then(paid),
      Purchase.make(outlay, 'order'),
    ]);
    await order.reaches('awaiting_payer');

    // From here on nothing is published, as when the broker cannot be reached.
    await outlay.sql(`CREATE FUNCTION payment_executor.lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE TRIGGER lose BEFORE INSERT ON payment_executor.outbox FOR EACH ROW EXECUTE FUNCTION payment_executor.lose()`);
    const lost = [await Purchase.make(outlay, 'payout'), await Purchase.make(outlay, 'refund')];
    const deadlinePassed = sleep(DEADLINE_SECONDS * 1000);
    await order.approveAsPayer();
    for (const purchase of [...lost, order])
      await eventually(async () => expect(await purchase.books()).toEqual(reservedWith(1, purchase.rail)));
    await executor.stop();
    await outlay.sql('DROP SCHEMA payment_executor CASCADE');
    await mustRun(postgresProgram('pg_restore') ?? 'pg_restore', ['-d', url, dump]);
    const callsBefore = spendingCalls();

    expect(await outlay.runAs('payment-executor', 'recover', 'payment-executor')).toMatchObject({
      status: 0,
    });
    await deadlinePassed;
    await executor.start();
    await Promise.all([...lost.map((purchase) => purchase.reaches('unknown')), order.reaches('paid')]);
    await until(async () => (await count('work')) === 0);
    expect(await executor.metrics()).toMatch(
      /outlay_payments_unknown\S* 2\n[^]*outlay_payments_escalated\S* 2\n/,
    );
    expect(spendingCalls()).toBe(callsBefore);
    for (const purchase of lost) expect(await purchase.books()).toEqual(reservedWith(1, purchase.rail));
    for (const purchase of [published, order]) expect(await purchase.books()).toEqual(PAID_ONCE);
  }, 120_000);

  it('rebuilds the same state from its events', async () => {
    const state = (): Promise<unknown[]> =>
      outlay.sql(
        'SELECT payment_id, status, is_escalated, progress::jsonb, paid_ids::jsonb FROM payment_executor.executions ORDER BY 1',
      );
    const before = await state();
    await outlay.sql('DELETE FROM payment_executor.executions');
    expect(await outlay.runAs('payment-executor', 'rebuild', 'payment-executor')).toMatchObject({
      status: 0,
    });
    expect(before.length).toBeGreaterThan(10);
    expect(await state()).toEqual(before);
  });

  it("lends the gateway its app's list of webhook events", async () => {
    const key = readSigningKey(
      readFileSync(outlay.replica('gateway').settings.OUTLAY_SIGNING_KEY_FILE ?? '', 'utf8'),
    );
    const authorization = new InternalTokenSource(sourceOf('test', 'payment-executor'), key).authorization();
    const api = new Api(executor.url, authorization.slice('Bearer '.length));
    await outlay.simulator.must('POST', '/_sim/transfers', {
      amount: '1.00',
      currency: 'EUR',
      receiver: 'a@example.com',
      webhook: true,
    });
    const path = `/internal/webhook-events?from=2020-01-01T00:00:00Z&to=${new Date().toISOString()}`;
    const { items } = await api.must<WebhookEventPage>('GET', path);
    expect(items).not.toEqual([]);
    expect((await api.withKey(undefined).get(path)).status).toBe(401);
  });

  describeWith({ 'shared data': sharedData('paypal-openapi') })('its requests', () => {
    it("are valid by PayPal's OpenAPI files", () => expect(tap.requestFaults()).toEqual([]));
  });

  describe('outlay doctor', () => {
    async function doctor(
      changes: Settings,
    ): Promise<{ status: number | null; failures: string[]; stdout: string }> {
      const { status, stdout } = await runInProcess(['doctor', '--json'], {
        ...executor.settings,
        ...changes,
      });
      const { checks } = JSON.parse(stdout) as { checks: { check: string; status: string; mend?: string }[] };
      return {
        status,
        stdout,
        failures: checks.filter((each) => each.status !== 'ok').map(({ check, mend }) => `${check}: ${mend}`),
      };
    }

    it('passes a sound deployment, and moves no money', async () => {
      const before = spendingCalls();
      expect(await doctor({})).toMatchObject({
        status: 0,
        failures: [],
        stdout: expect.stringContaining('refund rail'),
      });
      expect(spendingCalls()).toBe(before);
    });

    it('finds every fault in one run, says how to mend each, and shows no secret', async () => {
      const url = new URL(executor.settings.OUTLAY_DATABASE_URL ?? '');
      url.password = 'wrong-password';
      const { status, failures, stdout } = await doctor({
        OUTLAY_EXECUTOR_CONCURRENCY: 'many',
        OUTLAY_SIGNING_KEY_FILE: undefined,
        OUTLAY_DATABASE_URL: url.href.replace(url.pathname, '/no_such_database'),
        OUTLAY_KAFKA_BROKERS: `127.0.0.1:${await freePort()}`,
        OUTLAY_PAYPAL_CLIENT_SECRET: 'wrong-secret',
      });
      expect(status).toBe(1);
      const named = [
        'SIGNING_KEY',
        'EXECUTOR_CONCURRENCY',
        'DATABASE_URL',
        'KAFKA_BROKERS',
        'PAYPAL_CLIENT_SECRET',
      ];
      expect(failures).toEqual(named.map((name) => expect.stringContaining(`OUTLAY_${name}`)));
      expect(stdout).not.toMatch(/wrong-(password|secret)/);
    });

    it('fails credentials that cannot spend', async () => {
      const reader = {
        OUTLAY_PAYPAL_CLIENT_ID: 'simulator-reader',
        OUTLAY_PAYPAL_CLIENT_SECRET: 'simulator-reader-secret',
      };
      expect(await doctor(reader)).toMatchObject({
        status: 1,
        failures: RAILS.map((rail) => expect.stringContaining(`${rail} rail`)),
      });
    });
  });
});
