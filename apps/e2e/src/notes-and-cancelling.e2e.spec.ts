import { eventually, startOutlay } from '#testing';
import { appAt, NEVER_PAID, PAID_ONCE, Purchase } from './paypal.fixture.js';

let outlay, paypal;
beforeAll(async () => {
  outlay = await startOutlay();
  paypal = await appAt(outlay, 'simulator-spender');
});
afterAll(() => outlay?.stop());

describe('what the payee reads', () => {
  const text = { invoice: 'INV-17', memo: 'Paper for March' };

  it('has the invoice, the memo and our reference on every rail', async () => {
    const capture = await outlay.simulator.must('POST', '/_sim/captures', {
      amount: '30.00',
      currency: 'EUR',
      payer: 'buyer@example.com',
    });
    const agent = await outlay.newAgent({
      allowMemos: true,
      payees: [
        ...['payout', 'order'].map((rail) => ({
          id: rail,
          name: rail,
          rail,
          account: `${rail}@notes.example.com`,
        })),
        { id: 'refund', name: 'refund', rail: 'refund', captures: [capture.id] },
      ],
    });
    const pay = async (payee, captureId) =>
      (await agent.pay('1.00', { ...text, payee, captureId }, { wait: 30 })).body;
    const [payout, order, refund] = [
      await pay('payout'),
      await pay('order'),
      await pay('refund', capture.id),
    ];
    expect([
      (await paypal.must('GET', `/v1/payments/payouts-item/${payout.paypalIds.payoutItemId}`)).payout_item
        .note,
      (await paypal.must('GET', `/v2/checkout/orders/${order.paypalIds.orderId}`)).purchase_units[0]
        .description,
      (await paypal.must('GET', `/v2/payments/refunds/${refund.paypalIds.refundId}`)).note_to_payer,
    ]).toEqual([payout, order, refund].map(({ id }) => `Invoice INV-17 - Paper for March - Payment ${id}`));
    expect((await outlay.run('trace', payout.id)).stdout).toContain('Memo to the payee: Paper for March');
  });

  it('has a memo only where the mandate and the task allow it', async () => {
    const [plain, allowed] = [await outlay.newAgent(), await outlay.newAgent({ allowMemos: true })];
    for (const agent of [plain, await allowed.openTask({ allowMemos: false })])
      expect((await agent.pay('1.00', text)).body).toMatchObject({
        verdict: 'DENY',
        rule: 'payee',
        reason: 'memo_not_allowed',
      });
    await expect(plain.openTask({ allowMemos: true })).rejects.toThrow('cannot be turned on');
    for (const memo of ['', 'two\nlines', 'x'.repeat(141), 'a\u202eb', `see pay-${'0'.repeat(26)}`])
      expect((await allowed.pay('1.00', { memo })).body).toMatchObject({
        status: 400,
        errors: [{ field: 'memo' }],
      });
  });
});

describe('an unclaimed payout', () => {
  async function unclaimed(receiver = 'unregistered') {
    const purchase = await Purchase.make(outlay, 'payout', receiver);
    const { paypalIds } = await purchase.reaches('pending');
    const atPayPal = async () =>
      (await paypal.must('GET', `/v1/payments/payouts-item/${paypalIds.payoutItemId}`)).transaction_status;
    return { purchase, atPayPal, path: `/v1/payments/${purchase.id}` };
  }
  const FAILED = { outcome: 'failed', reason: 'A mistyped address' };

  it('is taken back by an admin, and not by its agent', async () => {
    const { purchase, atPayPal, path } = await unclaimed();
    expect((await purchase.agent.api.post(`${path}/cancel`)).status).toBe(409);
    expect(await atPayPal()).toBe('UNCLAIMED');
    expect((await outlay.run('payment', 'cancel', purchase.id, '--note', 'Wrong address')).stdout).toContain(
      'is returned',
    );
    expect([await atPayPal(), await purchase.books()]).toEqual(['RETURNED', NEVER_PAID]);
    expect((await outlay.admin.post(`${path}/cancel`)).status).toBe(200);
    await eventually(async () =>
      expect((await outlay.run('trace', purchase.id)).stdout).toContain(
        'asked PayPal to cancel it: Wrong address',
      ),
    );
  });

  it('is taken back before it is resolved as failed', async () => {
    const { purchase, atPayPal } = await unclaimed();
    const { stdout } = await outlay.run(
      'payment',
      'resolve',
      purchase.id,
      '--outcome',
      'failed',
      '--reason',
      FAILED.reason,
    );
    expect(stdout).toContain('is failed');
    expect([await atPayPal(), await purchase.books()]).toEqual(['RETURNED', NEVER_PAID]);
  });

  /** PayPal is still working on it, and may yet find its payee unknown. */
  async function undecided() {
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'pending', times: 1 });
    return unclaimed('shop');
  }

  it('stays reserved if PayPal fails to cancel it, even if it was last seen pending', async () => {
    const { purchase, atPayPal, path } = await undecided();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'cancel_error', times: 1 });
    await purchase.settle('UNCLAIMED');
    expect((await outlay.admin.post(`${path}/resolve`, FAILED)).status).toBe(502);
    expect([await atPayPal(), (await purchase.books()).reserved]).toEqual(['UNCLAIMED', '30.60']);
  });

  it.each([
    ['pending', 200, undecided],
    ['unclaimed', 502, unclaimed],
  ])(
    'that PayPal last showed as %s answers %i to a person while PayPal is down, whatever its words',
    async (_seen, status, make) => {
      const { purchase, path } = await make();
      await outlay.sql(
        `UPDATE payment_executor.executions SET progress = jsonb_set(progress::jsonb, '{outcome,detail}', to_jsonb($2::text))::json WHERE payment_id = $1`,
        [purchase.id, status === 200 ? 'Not UNCLAIMED.' : 'Reworded.'],
      );
      await outlay.simulator.must('POST', '/_sim/faults', { fault: 'read_error', times: 1_000 });
      expect((await outlay.admin.post(`${path}/resolve`, FAILED)).status).toBe(status);
      await outlay.simulator.must('DELETE', '/_sim/faults');
    },
  );

  it('is taken back although a person has called it returned', async () => {
    const { purchase, atPayPal, path } = await undecided();
    const { transactionId } = (await purchase.read()).paypalIds;
    await outlay.admin.must('POST', `${path}/resolve`, { ...FAILED, outcome: 'returned' });
    await outlay.simulator.must('POST', `/_sim/transfers/${transactionId}/settle`, { status: 'UNCLAIMED' });
    await outlay.admin.must('POST', `${path}/cancel`, {});
    expect(await atPayPal()).toBe('RETURNED');
    expect((await outlay.admin.must('POST', `${path}/cancel`, {})).status).toBe('returned');
  });

  it.each([
    ['cancel', {}],
    ['resolve', FAILED],
  ])('stays reserved if PayPal is down at %s, and is spent if it was claimed', async (action, body) => {
    const { purchase, path } = await unclaimed();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'read_error', times: 1_000 });
    expect((await outlay.admin.post(`${path}/${action}`, body)).status).toBe(502);
    expect(await purchase.books()).toMatchObject({ reserved: '30.60' });
    await purchase.settle('SUCCESS');
    await outlay.simulator.must('DELETE', '/_sim/faults');
    expect((await outlay.admin.post(`${path}/${action}`, body)).status).toBe(409);
    await eventually(async () => expect(await purchase.books()).toEqual(PAID_ONCE));
  });
});

it("pays a burst in few calls where PayPal's limit is lower than the setting", async () => {
  await outlay.simulator.must('POST', '/_sim/settings', { payoutPostsPerMinute: 15, latencyMs: 100 });
  const agent = await outlay.newAgent();
  await Promise.all(Array.from({ length: 60 }, () => agent.pay('1.00')));
  await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '60.00' }));
  expect(await outlay.transfersTo(agent.receiver)).toHaveLength(60);
});
