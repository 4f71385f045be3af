import { setTimeout as sleep } from 'node:timers/promises';
import type { Rail } from '#contracts';
import {
  describeIn,
  describeWith,
  eventually,
  PayPalTap,
  SeparateOutlay,
  sharedData,
  until,
  type Replica,
  type TappedCall,
} from '#testing';
import { CallHolder, Gate, installGates, type HeldCall } from './executor-gates.fixture.js';
import { PAID_ONCE, Purchase, RAILS } from './paypal.fixture.js';

type Side = 'before' | 'after';

/** Every call that these rails make. Payouts go one call at a time, and are killed at theirs in the spec of batches. */
const CALLS: readonly [Rail, RegExp][] = [
  ['order', /^POST \/v2\/checkout\/orders$/],
  ['order', /^GET \/v2\/checkout\/orders\//],
  ['order', /^POST .*\/capture$/],
  ['refund', /^POST .*\/refund$/],
];

describeIn('separate')('the executor', () => {
  let outlay: SeparateOutlay;
  let tap: PayPalTap;
  let holder: CallHolder;
  let executor: Replica;

  beforeAll(async () => {
    tap = await PayPalTap.start();
    holder = new CallHolder(tap);
    const own = {
      OUTLAY_PAYPAL_URL: tap.url,
      OUTLAY_EXECUTOR_LEASE_MS: '3000',
      OUTLAY_PAYPAL_TIMEOUT_MS: '120000',
      OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '4000',
    };
    outlay = await SeparateOutlay.start({
      processes: ['payment-executor'],
      settingsOf: { 'payment-executor': own },
    });
    tap.target = outlay.access.simulatorUrl;
    executor = outlay.replica('payment-executor');
    await installGates(outlay);
  }, 180_000);
  afterAll(() => Promise.all([outlay?.stop(), tap.close()]));

  /** A call names its receiver or capture, or a batch or order that an earlier answer gave for it. */
  function isAbout({ receiver, captureId }: Purchase, call: TappedCall): boolean {
    if (call.body.includes(receiver) || call.path.includes(`/${captureId}/`)) return true;
    const id = call.path.split(/[/?]/)[4];
    return (
      id !== undefined &&
      tap.calls.some(({ body, reply }) => body.includes(receiver) && reply?.text.includes(id))
    );
  }

  async function stoppedAt(
    rail: Rail,
    pattern: RegExp,
    side: Side,
  ): Promise<{ purchase: Purchase; held: HeldCall }> {
    const purchase = await Purchase.prepare(outlay, rail);
    const held = holder.hold(side, (call) => {
      const line = `${call.method} ${call.path}`;
      const isEarlyRead = line.startsWith('GET /v2') && call.reply?.text.includes('"APPROVED"') === false;
      return pattern.test(line) && !isEarlyRead && isAbout(purchase, call);
    });
    await purchase.propose();
    if (!pattern.test('POST /v2/checkout/orders')) await purchase.approveAsPayer();
    await held.isReached;
    return { purchase, held };
  }

  const ids = (purchases: readonly Purchase[]): string[] => purchases.map(({ id }) => id);
  const queued = async (purchases: readonly Purchase[]): Promise<number> =>
    (await outlay.sql('SELECT FROM payment_executor.work WHERE payment_id = ANY($1)', [ids(purchases)]))
      .length;
  const positions = (purchases: readonly Purchase[]): Promise<{ position: number }[]> =>
    outlay.sql(
      `SELECT coalesce(position, 0)::int AS position FROM unnest($1::text[]) WITH ORDINALITY AS given (payment_id, nth)
       LEFT JOIN payment_executor.streams ON id = 'payment/' || payment_id ORDER BY nth`,
      [ids(purchases)],
    );

  async function expectPaidOnce(purchase: Purchase): Promise<void> {
    await eventually(async () => {
      const { status, paypalIds } = await purchase.read();
      if (status === 'awaiting_payer')
        await outlay.simulator.post(`/_sim/orders/${paypalIds.orderId}/approve`, {});
      expect(status).toBe('paid');
    });
    expect(await purchase.books()).toEqual(PAID_ONCE);
  }

  // One kill serves every point: each payment is first stopped at its own, and the commits share a transaction.
  it.each<Side>(['before', 'after'])(
    'pays once on every rail when it is killed %s each commit and each call',
    async (side) => {
      const atCalls = await Promise.all(CALLS.map(([rail, pattern]) => stoppedAt(rail, pattern, side)));
      const answered = await Promise.all(CALLS.map(([rail, pattern]) => stoppedAt(rail, pattern, 'after')));

      // While one round is stuck, work of every kind piles up for the next.
      const first = await Gate.shut(outlay, 'events');
      await first.isShut;
      const decoy = await Purchase.make(outlay, 'refund');
      await first.caught();
      const atAttempt = await Promise.all(RAILS.map((rail) => Purchase.make(outlay, rail)));
      await until(async () => (await queued(atAttempt)) === RAILS.length);
      for (const { held } of answered) held.release(true);
      await sleep(1_000);
      const inRound = [...atAttempt, ...answered.map(({ purchase }) => purchase)];
      const before = await positions(inRound);
      const [round, intake] = [await Gate.shut(outlay, 'events'), await Gate.shut(outlay, 'topic_offsets')];
      await first.open();
      const atIntake = await Promise.all(RAILS.map((rail) => Purchase.make(outlay, rail)));
      await Promise.all([round.caught(), intake.caught()]);

      await executor.kill();
      for (const { held } of atCalls) held.release(false);
      for (const gate of [round, intake]) {
        if (side === 'before') await gate.rollBackCaught();
        await gate.open();
      }
      await eventually(async () => {
        expect(await positions(inRound)).toEqual(
          before.map(({ position }) => ({ position: position + (side === 'after' ? 1 : 0) })),
        );
        expect((await queued(atIntake)) > 0).toBe(side === 'after');
      }, 10_000);

      await executor.start();
      await Promise.all(
        [decoy, ...inRound, ...atIntake, ...atCalls.map(({ purchase }) => purchase)].map(expectPaidOnce),
      );
    },
    180_000,
  );

  it('sent the same bytes under each key, however often', () => {
    const sent = tap.calls.filter(({ headers }) => headers['paypal-request-id'] !== undefined);
    const keys = new Set(sent.map(({ headers }) => headers['paypal-request-id']));
    expect(keys.size).toBeLessThan(sent.length);
    expect(
      new Set(sent.map(({ headers, path, body }) => `${headers['paypal-request-id']} ${path} ${body}`)).size,
    ).toBe(keys.size);
  });

  describeWith({ 'shared data': sharedData('paypal-openapi') })('and its requests', () => {
    it("are valid by PayPal's OpenAPI files", () => {
      expect(tap.calls.length).toBeGreaterThan(CALLS.length);
      expect(tap.requestFaults()).toEqual([]);
    });
  });
});
