import { setTimeout as sleep } from 'node:timers/promises';
import { OutlayClient } from '#client';
import { Ap2Wallet, describeIn, InProcessOutlay, TEST_POSTGRES, until } from '#testing';
import { suppliedAgent } from '../directory.fixture.js';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { NEVER_PAID, PAID_ONCE, Purchase, RAILS, reservedWith } from '../paypal.fixture.js';
import {
  change,
  executorHasSeen,
  expectHonestLedger,
  hasBudget,
  LARGE,
  payMany,
  reaches,
  read,
} from './stops.fixture.js';

const euros = (count: number, amount: string) => ({ count, totals: [{ currency: 'EUR', amount }] });

describeIn('postgres')('a stop', () => {
  let outlay: InProcessOutlay;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
  });
  afterAll(() => outlay?.stop());

  const post = (path, body = {}) => outlay.admin.must('POST', path, body);
  const unsent = (work) => withApprovalsDelayed(outlay, work);
  const keyIdOf = async (api) => (await api.must('GET', '/v1/me')).id;

  it('sends none of 300 approved payouts once spending is frozen and their mandate revoked', async () => {
    const agent = await outlay.newAgent(LARGE);
    const [payments, frozen] = await unsent(async () => [
      await payMany(agent, 300),
      await post('/v1/freeze'),
    ]);
    expect(frozen).toMatchObject({
      recall: { confirmed: true, effect: 'wait', ...euros(300, '300.00') },
      waiting: euros(300, '300.00'),
      inFlightCount: 0,
    });
    await executorHasSeen(outlay, payments);
    expect(await read(outlay, payments[0])).toMatchObject({
      status: 'approved',
      stop: { effect: 'wait', cause: 'freeze' },
      statusMessage: expect.stringContaining('It waits because all spending is frozen'),
    });
    const recall = { confirmed: true, effect: 'end', ...euros(300, '300.00') };
    expect(await change(outlay, agent, 'revoke')).toMatchObject({ recall, inFlightCount: 0 });
    await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
    expect(await change(outlay, agent, 'revoke')).toMatchObject({ recall });
    expect((await post('/v1/unfreeze')).lifted.count).toBe(0);
    expect(await read(outlay, payments[0])).toMatchObject({
      status: 'failed',
      stop: { effect: 'end', cause: 'revocation', by: { role: 'admin' } },
      statusMessage: expect.stringContaining('Do not propose it again'),
    });
    expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
  });

  it('under load counts as stopped only what is never sent, and lists all else that is sent later', async () => {
    const agent = await outlay.newAgent(LARGE);
    const spend = async () => {
      while ((await agent.pay('1.00')).status === 201);
    };
    const spending = Promise.all(Array.from({ length: 8 }, spend));
    await until(async () => (await outlay.transfersTo(agent.receiver)).length > 0);
    const { recall } = await change(outlay, agent, 'revoke');
    const sent = await outlay.transfersTo(agent.receiver);
    await spending;
    await hasBudget(agent, { reserved: '0.00', spent: `${sent.length}.00` });
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(sent.length);
    const { stdout } = await outlay.run(
      'payment',
      'list',
      '--mandate',
      agent.mandate.id,
      '--status',
      'failed',
      '--all',
      '--json',
    );
    expect(recall).toMatchObject({ confirmed: true, count: JSON.parse(stdout).items.length });
  });

  it('makes each rail wait under a pause, and sends it when it is released or ends it when it is dropped', async () => {
    const make = () => Promise.all(RAILS.map((rail) => Purchase.make(outlay, rail)));
    const [released, dropped] = await unsent(async () => {
      const made = [await make(), await make()];
      for (const { agent } of made.flat())
        expect((await change(outlay, agent, 'pause')).recall).toMatchObject({
          confirmed: true,
          ...euros(1, '30.00'),
        });
      return made;
    });
    await executorHasSeen(outlay, [...released, ...dropped]);
    const lift = async (purchase, waiting) => {
      expect(await purchase.books()).toEqual(reservedWith(0, purchase.rail));
      expect(await purchase.read()).toMatchObject({ status: 'approved', references: [] });
      const { lifted } = await change(outlay, purchase.agent, 'resume', { waiting });
      expect(lifted).toEqual({ waiting, ...euros(1, '30.00'), unknownCount: 0 });
      if (waiting === 'release') await purchase.approveAsPayer();
      await purchase.reaches(waiting === 'release' ? 'paid' : 'failed');
      expect(await purchase.books()).toEqual(waiting === 'release' ? PAID_ONCE : NEVER_PAID);
    };
    await Promise.all([
      ...released.map((each) => lift(each, 'release')),
      ...dropped.map((each) => lift(each, 'drop')),
    ]);
    const { stdout } = await outlay.run('trace', released[0].id);
    expect(stdout).toMatch(/Waits: Its mandate was paused[^]*released it[^]*send the payout/);
    expect((await outlay.run('trace', dropped[0].id)).stdout).toContain('It was stopped before it was sent');
  });

  it('captures no order that its payer approves afterwards', async () => {
    const [paused, revoked] = await Promise.all([1, 2].map(() => Purchase.make(outlay, 'order')));
    const { paypalIds } = await revoked.reaches('awaiting_payer');
    await paused.reaches('awaiting_payer');
    await change(outlay, paused.agent, 'pause');
    expect(await change(outlay, revoked.agent, 'revoke')).toMatchObject({
      recall: euros(1, '30.00'),
      inFlightCount: 0,
    });
    await outlay.simulator.must('POST', `/_sim/orders/${paypalIds.orderId}/approve`, {});
    await paused.approveAsPayer();
    await revoked.reaches('failed');
    await sleep(2_000);
    expect([await paused.books(), await revoked.books()]).toEqual([reservedWith(0, 'order'), NEVER_PAID]);
    await change(outlay, paused.agent, 'resume');
    await paused.reaches('paid');
  });

  it('ends what a task, a suspended account, a key, an approver or an AP2 mandate had, and nothing else', async () => {
    const wallet = new Ap2Wallet('local');
    await post('/v1/issuers', { name: 'user', publicKey: wallet.publicKey });
    const [parent, keyed, holder, user] = await Promise.all(
      [{}, {}, { approvalAbove: '1.00' }, { requireAp2: { issuers: ['user'] } }].map((terms) =>
        outlay.newAgent(terms),
      ),
    );
    const [task, supplied, approver] = [
      await parent.openTask(),
      await suppliedAgent(outlay),
      await outlay.keyFor('approver'),
    ];
    const pay = async (agent, changes = {}) => (await agent.pay('6.40', changes)).body;
    const [bystander, stopped] = await unsent(async () => {
      const held = await pay(holder);
      await approver.must('POST', `/v1/payments/${held.id}/approve`);
      const chained = await pay(user, { ap2: wallet.close(wallet.open([])) });
      const kept = await pay(parent);
      const cases = [
        ['revocation', await pay(task), `/v1/mandates/${task.mandate.id}/revoke`],
        ['suspension', await pay(supplied), `/v1/payees/${supplied.payeeId}/suspend`],
        ['key_revocation', await pay(await keyed.openTask()), `/v1/keys/${await keyIdOf(keyed.api)}/revoke`],
        ['key_revocation', held, `/v1/keys/${await keyIdOf(approver)}/revoke`],
        ['ap2_revocation', chained, `/v1/ap2/mandates/${chained.openMandateId}/revoke`],
      ];
      for (const [, , path] of cases)
        expect([path, (await post(path)).recall]).toMatchObject([
          path,
          { confirmed: true, effect: 'end', ...euros(1, '6.40') },
        ]);
      return [kept, cases];
    });
    for (const [cause, payment] of stopped)
      expect(await reaches(outlay, payment, 'failed')).toMatchObject({
        stop: { cause, by: { role: 'admin' } },
        references: [],
      });
    await reaches(outlay, bystander, 'paid');
  });

  it('lists an unknown payment as one that PayPal may have, and repeats it only once it is released', async () => {
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'error_before_commit', times: 100 });
    const purchase = await Purchase.make(outlay, 'refund');
    await purchase.reaches('unknown');
    expect(await change(outlay, purchase.agent, 'pause')).toMatchObject({
      recall: { confirmed: true, count: 0 },
      inFlight: [{ id: purchase.id, status: 'unknown' }],
    });
    await outlay.simulator.must('DELETE', '/_sim/faults');
    expect((await outlay.admin.post(`/v1/payments/${purchase.id}/cancel`)).status).toBe(409);
    await outlay.advanceClock(60_000);
    await executorHasSeen(outlay, [purchase]);
    expect(await purchase.books()).toEqual(reservedWith(0, 'refund'));
    await change(outlay, purchase.agent, 'resume');
    await purchase.reaches('paid');
    expect(await purchase.books()).toEqual(PAID_ONCE);
  });

  it('lets its agent, an approver, finance or an admin cancel one unsent payment, and nobody else', async () => {
    const [agent, stranger] = [await outlay.newAgent(), await outlay.newAgent()];
    const callers = [
      agent.api,
      await outlay.keyFor('approver'),
      await outlay.keyFor('finance'),
      outlay.admin,
    ];
    const [kept, byClient, byTool] = await unsent(async () => {
      const payments = await payMany(agent, 7);
      const path = `/v1/payments/${payments[0].id}/cancel`;
      expect((await stranger.api.post(path)).status).toBe(404);
      expect((await (await outlay.keyFor('auditor')).post(path)).status).toBe(403);
      for (const caller of callers) {
        const cancel = `/v1/payments/${payments.pop().id}/cancel`;
        for (let times = 0; times < 2; times++)
          expect(await caller.post(cancel, { note: 'Wrong size' })).toMatchObject({
            status: 200,
            body: { status: 'failed', stop: { cause: 'cancellation' } },
          });
      }
      await new OutlayClient({ url: outlay.access.url, key: agent.api.key }).cancel(payments[1].id);
      const params = { name: 'cancel_payment', arguments: { id: payments[2].id } };
      await agent.api.post(
        '/mcp?tools=compact',
        { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
        {
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
        },
      );
      return payments;
    });
    for (const payment of [byClient, byTool])
      expect((await read(outlay, payment)).statusMessage).toContain('its agent cancelled it');
    await reaches(outlay, kept, 'paid');
    expect((await agent.api.post(`/v1/payments/${kept.id}/cancel`)).status).toBe(409);
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    await hasBudget(agent, { reserved: '0.00', spent: '1.00' });
  });

  it('lets finance take back an unclaimed payout, and not an approver', async () => {
    const purchase = await Purchase.make(outlay, 'payout', 'unregistered');
    await purchase.reaches('pending');
    const path = `/v1/payments/${purchase.id}/cancel`;
    expect((await (await outlay.keyFor('approver')).post(path)).status).toBe(409);
    const { key } = await post('/v1/keys', { name: 'both', roles: ['approver', 'finance'] });
    expect((await outlay.admin.withKey(key).must('POST', path)).status).toBe('returned');
  });

  it('is made and lifted by the command, which takes no default for what waits', async () => {
    const agent = await outlay.newAgent();
    const [payments, frozen] = await unsent(async () => [
      await payMany(agent, 3),
      await outlay.run('freeze', '--reason', 'A drill'),
    ]);
    expect(frozen.stdout).toContain('The stop is confirmed. 3 approved payments of 3.00 EUR will wait');
    const asked = await outlay.run('unfreeze');
    expect(asked).toMatchObject({ status: 2, stderr: expect.stringContaining('--release or --drop') });
    for (const { id } of payments) expect(asked.stdout).toContain(id);
    expect((await outlay.run('unfreeze', '--release', '--drop')).status).toBe(2);
    const list = async (...more) =>
      JSON.parse((await outlay.run('payment', 'list', '--waiting', '--json', ...more)).stdout);
    const first = await list('--limit', '2');
    expect([first.items.length, (await list('--cursor', first.next)).items.length]).toEqual([2, 1]);
    expect(
      (await outlay.run('payment', 'list', '--agent', agent.mandate.agent, '--from', '2020-01-01')).stdout,
    ).toContain('waits: freeze');
    expect((await outlay.run('unfreeze', '--drop')).stdout).toContain(
      '3 approved payments of 3.00 EUR were dropped',
    );
    await hasBudget(agent, { reserved: '0.00', spent: '0.00' });

    const { id } = agent.mandate;
    const paused = await unsent(() => payMany(agent, 1).then(() => outlay.run('mandate', 'pause', id)));
    expect(paused.stdout).toContain('1 approved payment of 1.00 EUR will wait');
    expect((await outlay.run('mandate', 'show', id)).stdout).toContain('waits to be released or dropped');
    expect((await outlay.run('mandate', 'resume', id, '--drop')).stdout).toContain('was dropped');
    await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
  });

  it('leaves a ledger that the audit passes', () => expectHonestLedger(outlay));
});
