import { describeIn, eventually, PayPalTap, SeparateOutlay, storedEvents, until } from '#testing';
import { Purchase } from './paypal.fixture.js';

const isPost = ({ method, path }) => method === 'POST' && path === '/v1/payments/payouts';

describeIn('separate')('payouts that PayPal refuses', () => {
  let tap, outlay;

  beforeAll(async () => {
    tap = await PayPalTap.start();
    outlay = await SeparateOutlay.start({
      processes: [],
      settingsOf: { 'payment-executor': { OUTLAY_PAYPAL_URL: tap.url } },
    });
    tap.target = outlay.access.simulatorUrl;
  }, 180_000);
  afterAll(() => Promise.all([outlay?.stop(), tap.close()]));

  const simulate = (settings) => outlay.simulator.must('POST', '/_sim/settings', settings);
  const fault = (name, more) => outlay.simulator.must('POST', '/_sim/faults', { fault: name, ...more });
  const pace = (until) => outlay.sql(`UPDATE payment_executor.payout_state SET paced_until = ${until}`);
  const agentPaying = (name, changes) =>
    outlay.newAgent({
      payees: [{ id: 'it', name, rail: 'payout', account: `${name}-${crypto.randomUUID()}@example.com` }],
      maxTotal: '1000.00',
      ...changes,
    });
  const read = (id) => outlay.admin.must('GET', `/v1/payments/${id}`);
  const statusesOf = async (ids) => (await Promise.all(ids.map(read))).map(({ status }) => status);
  const expectAll = (ids, status) =>
    eventually(async () => expect(await statusesOf(ids)).toEqual(ids.map(() => status)));
  const refusals = () => tap.calls.filter((call) => isPost(call) && call.reply?.status >= 400).length;
  const alerts = async () =>
    (await storedEvents(outlay, 'payment_executor'))
      .filter(({ event }) => event.type.startsWith('outlay.rail.paused'))
      .map(({ message }) => message);

  /** Each agent proposes so many payouts while no call is free, so that they wait together. Gives each one's ids. */
  async function together(...orders) {
    await pace(`now() + interval '1 hour'`);
    const ids = [];
    for (const [agent, count, amount = '1.00'] of orders)
      ids.push(
        await Promise.all(Array.from({ length: count }, async () => (await agent.pay(amount)).body.id)),
      );
    const queued = () =>
      outlay.sql('SELECT FROM payment_executor.work WHERE payment_id = ANY($1)', [ids.flat()]);
    await until(async () => (await queued()).length === ids.flat().length);
    await pace('now()');
    return ids;
  }

  it('fails the item that PayPal names, and pays the rest in the next call', async () => {
    const before = refusals();
    const [good, bad] = await together([await agentPaying('good'), 7], [await agentPaying('refused'), 1]);
    await Promise.all([expectAll(good, 'paid'), expectAll(bad, 'failed')]);
    expect(refusals() - before).toBe(1);
  });

  it.each(['refused', 'blocked'])(
    "pays a bystander's 20 after a 500 on a batch with a %s item",
    async (name) => {
      await fault('error_before_commit');
      const bystander = await agentPaying('good');
      const [good, [bad]] = await together([bystander, 20], [await agentPaying(name), 1]);
      await expectAll(good, 'paid');
      expect(await outlay.transfersTo(bystander.receiver)).toHaveLength(20);
      // The bystander's batch took the number, which shows that the unanswered call did nothing.
      await expectAll([bad], 'failed');
    },
  );

  it('pays the others, and stays far from a block, while one agent has 60 payouts that are all refused', async () => {
    const before = refusals();
    const [bystander, bad] = [await agentPaying('good'), await agentPaying('blocked')];
    const [, good] = await together([bad, 60], [bystander, 30]);
    await expectAll(good, 'paid');
    await until(() => refusals() - before >= 8);
    expect((await bystander.pay('1.00', {}, { wait: 30 })).body.status).toBe('paid');
    expect(refusals() - before).toBeLessThan(15);
    await outlay.admin.must('POST', `/v1/mandates/${bad.mandate.id}/revoke`, {});
    await eventually(async () =>
      expect(await bad.budget()).toMatchObject({ reserved: '0.00', spent: '0.00' }),
    );
  });

  it('pays what a low balance covers, alerts once, and pays the rest when it is topped up', async () => {
    const [agent, large] = [
      await agentPaying('good', { currency: 'GBP' }),
      await agentPaying('large', { currency: 'GBP' }),
    ];
    await simulate({ openingBalance: '6' });
    const ids = (await together([large, 1, '40.00'], [agent, 8])).flat();
    await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '5.00' }));
    await eventually(async () =>
      expect(await alerts()).toEqual([expect.stringContaining('INSUFFICIENT_FUNDS')]),
    );
    expect((await statusesOf(ids)).filter((status) => status !== 'paid')).toEqual(Array(4).fill('approved'));
    await simulate({ openingBalance: '1000000000' });
    await expectAll(ids, 'paid');
    expect(await alerts()).toHaveLength(1);
  });

  it('holds payouts and no refund while the account may not send payouts', async () => {
    await simulate({ payoutsAuthorized: false });
    const [ids] = await together([await agentPaying('good'), 3]);
    await eventually(async () => expect((await alerts()).at(-1)).toContain('AUTHORIZATION_ERROR'));
    await (await Purchase.make(outlay, 'refund')).reaches('paid');
    expect(await statusesOf(ids)).toEqual(Array(3).fill('approved'));
    await simulate({ payoutsAuthorized: true });
    await expectAll(ids, 'paid');
  });

  it.each(['failed', 'pending', 'no_status', 'unlisted'])(
    'frees the items of a denied batch that read as %s',
    async (deniedBatchItems) => {
      await simulate({ deniedBatchItems });
      const agent = await agentPaying('good');
      for (const count of deniedBatchItems === 'pending' ? [1, 3] : [3]) {
        await fault('deny_batch', { delayMs: 300 });
        await expectAll((await together([agent, count]))[0], 'failed');
      }
      expect(await agent.budget()).toMatchObject({ reserved: '0.00', spent: '0.00' });
    },
  );

  it('took its batch numbers without a gap, and leaves a ledger that passes its audit', async () => {
    const numbers = tap.calls
      .filter((call) => isPost(call) && call.reply.status === 201)
      .map(({ body }) => Number(JSON.parse(body).sender_batch_header.sender_batch_id.split('-').at(-1)));
    expect(numbers).toEqual(numbers.map((_, nth) => nth + 1));
    await eventually(async () =>
      expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true, behind: 0 }),
    );
  });
});
