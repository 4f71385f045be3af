import type { Payment } from '#contracts';
import { eventually, startOutlay, type Answer, type Outlay } from '#testing';
import { NEVER_PAID, PAID_ONCE, Purchase, RAILS, reservedWith } from './paypal.fixture.js';

let outlay: Outlay;

beforeAll(async () => {
  outlay = await startOutlay({ asProcesses: true, settings: { OUTLAY_EXECUTOR_LEASE_MS: '2000' } });
});
afterAll(() => outlay?.stop());
afterEach(() => outlay.simulator.must('DELETE', '/_sim/faults'));

const sim = (path: string, body: object = {}): Promise<unknown> =>
  outlay.simulator.must('POST', `/_sim/${path}`, body);
const fault = (name: string, more: object = {}): Promise<unknown> => sim('faults', { fault: name, ...more });
const resolve = ({ id }: Purchase, body: object): Promise<Answer<Payment>> =>
  outlay.admin.post(`/v1/payments/${id}/resolve`, { reason: 'Looked in the PayPal account.', ...body });

async function aim(faults: string[]): Promise<void> {
  for (const name of faults) for (const on of ['payout', 'capture', 'refund']) await fault(name, { on });
}

/** Runs one story on all three rails at once, after aiming a fault at each. */
async function onEveryRail(faults: string[], story: (purchase: Purchase) => Promise<void>): Promise<void> {
  await aim(faults);
  await Promise.all(
    RAILS.map(async (rail) => story(await (await Purchase.make(outlay, rail)).approveAsPayer())),
  );
}

describe('every rail', () => {
  it('pays once, and shows its PayPal ids', () =>
    onEveryRail([], async (purchase) => {
      const { references, fee } = await purchase.reaches('paid');
      const [transfer] = await outlay.transfersTo(purchase.receiver);
      expect(transfer).toMatchObject({ amount: '30.00', currency: 'EUR', reference: purchase.id });
      expect(references).toContain(transfer?.id);
      expect(fee).toEqual(purchase.rail === 'payout' ? { amount: '0.60', currency: 'EUR' } : undefined);
      expect(await purchase.books()).toEqual(PAID_ONCE);
    }));

  it('stays unknown and reserved when PayPal pays and drops the connection, then is paid once', async () => {
    await onEveryRail(['drop_after_commit'], async (purchase) => {
      await purchase.reaches('unknown');
      const { reserved, spent } = await (await purchase.propose()).agent.budget();
      expect([reservedWith(1, purchase.rail), PAID_ONCE]).toContainEqual({ transfers: 1, reserved, spent });
      await purchase.reaches('paid');
      expect(await purchase.books()).toEqual(PAID_ONCE);
    });
  });

  it.each([
    ['error_before_commit', 'error_after_commit'],
    ['garble_after_commit', 'rate_limit'],
  ])('pays once through %s and %s', async (...faults) => {
    await aim(faults);
    const story = async (purchase: Purchase): Promise<void> => {
      await purchase.reaches('paid');
      expect(await purchase.books()).toEqual(PAID_ONCE);
    };
    await Promise.all(faults.map(() => onEveryRail([], story)));
    expect(await outlay.simulator.must('GET', '/_sim/faults')).toMatchObject({ waiting: [] });
  });

  it.each(['decline', 'fail'])('frees the budget after %s', (name) =>
    onEveryRail([name], async (purchase) => {
      await purchase.reaches('failed');
      expect(await purchase.books()).toEqual(NEVER_PAID);
    }),
  );

  it('follows a pending payment across a crash', async () => {
    const purchases: Purchase[] = [];
    await onEveryRail(['pending'], async (purchase) => {
      await purchase.reaches('pending');
      expect(await purchase.books()).toEqual(reservedWith(0, purchase.rail));
      purchases.push(purchase);
    });
    await outlay.crashAndRestart();
    for (const purchase of purchases) await purchase.settle();
    for (const purchase of purchases) {
      await purchase.reaches('paid');
      expect(await purchase.books()).toEqual(PAID_ONCE);
    }
  });

  it('hands a payment of another amount to a person, whose word is traced', () =>
    onEveryRail(['wrong_amount'], async (purchase) => {
      expect((await purchase.reaches('unknown')).statusDetail).toContain('not the approved 30.00 EUR');
      expect(await purchase.books()).toEqual(reservedWith(1, purchase.rail));
      expect(await resolve(purchase, { outcome: 'paid' })).toMatchObject({
        status: 200,
        body: { status: 'paid' },
      });
      expect(await purchase.books()).toEqual(PAID_ONCE);
      await eventually(async () =>
        expect((await outlay.admin.get(`/v1/trace/${purchase.id}`)).bytes.toString()).toContain(
          'Looked in the PayPal account.',
        ),
      );
    }));
});

describe('a payout', () => {
  it('is sent as "10000" in yen, and denied where it would have to be rounded', async () => {
    const caps = { maxPerPayment: '20000', maxTotal: '20000' };
    const [yen, forint] = [
      await outlay.newAgent({ ...caps, currency: 'JPY' }),
      await outlay.newAgent({ ...caps, currency: 'HUF' }),
    ];
    expect((await yen.pay('10000', {}, { wait: 30 })).body.status).toBe('paid');
    expect(await outlay.transfersTo(yen.receiver)).toMatchObject([{ amount: '10000' }]);
    expect((await forint.pay('1000.50')).body).toMatchObject({ verdict: 'DENY', reason: 'precision' });
  });

  it('that hangs holds up no other under its mandate', async () => {
    const agent = await outlay.newAgent();
    await fault('timeout_before_commit');
    const { body: slow } = await agent.pay('1.00');
    await eventually(async () =>
      expect(await outlay.simulator.must('GET', '/_sim/faults')).toMatchObject({ waiting: [] }),
    );
    expect((await agent.pay('2.00', {}, { wait: 20 })).body.status).toBe('paid');
    const early = await outlay.admin.post(`/v1/payments/${slow.id}/resolve`, {
      outcome: 'failed',
      reason: 'Impatient.',
    });
    expect(early).toMatchObject({ status: 409, body: { detail: expect.stringContaining('in flight') } });
    // Ends the hanging call, whose repeat would otherwise take a later test's fault.
    await outlay.crashAndRestart();
    await eventually(async () =>
      expect(await agent.budget()).toMatchObject({ spent: '3.00', reserved: '0.00' }),
    );
  });

  it('is not freed by a refusal that follows an unknown attempt, until a person resolves it', async () => {
    await fault('error_before_commit');
    await fault('decline', { times: 100 });
    const purchase = await Purchase.make(outlay, 'payout');
    await eventually(() => expect(outlay.logs()).toMatch(new RegExp(`${purchase.id}.*A repeat was refused`)));
    await purchase.reaches('unknown');
    expect(await purchase.books()).toEqual(reservedWith(0));
    expect((await resolve(purchase, { outcome: 'failed' })).body.status).toBe('failed');
    expect(await purchase.books()).toEqual(NEVER_PAID);
  });

  it('that was resolved as failed is booked as spent when it is paid after all', async () => {
    await sim('faults', { fault: 'pending', times: 1 });
    const purchase = await Purchase.make(outlay, 'payout');
    const { paypalIds } = await purchase.reaches('pending');
    await resolve(purchase, { outcome: 'failed' });
    expect(await purchase.books()).toEqual(NEVER_PAID);
    await sim(`transfers/${paypalIds.transactionId}/settle`);
    await purchase.reaches('paid');
    expect(await purchase.books()).toEqual(PAID_ONCE);
  });
});

describe('a refund', () => {
  it('fails when someone has refunded the capture by hand', async () => {
    const purchase = await Purchase.prepare(outlay, 'refund');
    await sim(`transfers/${purchase.captureId}/refund`);
    const failed = await (await purchase.propose()).reaches('failed');
    expect(failed).toMatchObject({
      references: [],
      statusDetail: expect.stringContaining('CAPTURE_FULLY_REFUNDED'),
    });
    expect(await purchase.books()).toEqual({ ...NEVER_PAID, transfers: 1 });
  });
});

describe('resolving', () => {
  it('is for admins, needs a reason and an approved payment, and cannot undo a paid one', async () => {
    const purchase = await Purchase.make(outlay, 'payout');
    await purchase.reaches('paid');
    const denied = (await purchase.agent.pay('99.00')).body;
    const body = { outcome: 'failed', reason: 'Because.' };
    expect((await purchase.agent.api.post(`/v1/payments/${purchase.id}/resolve`, body)).status).toBe(403);
    expect(await resolve(purchase, { outcome: 'failed', reason: ' ' })).toMatchObject({
      status: 400,
      body: { errors: [{ field: 'reason' }] },
    });
    expect((await resolve(purchase, body)).status).toBe(409);
    expect((await outlay.admin.post(`/v1/payments/${denied.id}/resolve`, body)).status).toBe(409);
    expect((await outlay.admin.post('/v1/payments/nothing/resolve', body)).status).toBe(404);
    expect(await purchase.books()).toEqual(PAID_ONCE);
  });
});

describe('as days pass at PayPal', () => {
  it('a declined capture, an unapproved order and an unclaimed payout each free their budget', async () => {
    await fault('pending', { on: 'capture' });
    const [declined, unapproved, unclaimed] = await Promise.all([
      Purchase.make(outlay, 'order').then((purchase) => purchase.approveAsPayer()),
      Purchase.make(outlay, 'order'),
      Purchase.make(outlay, 'payout', 'unregistered'),
    ]);
    const { approvalUrl = '' } = await unapproved.reaches('awaiting_payer');
    expect(await outlay.simulator.at('').must('GET', approvalUrl)).toContain('30.00 EUR');
    await Promise.all([declined.reaches('pending'), unclaimed.reaches('pending')]);

    await sim('clock', { advanceSeconds: 3 * 86_400 });
    await unapproved.reaches('expired');
    expect([await declined.books(), await unclaimed.books()]).toEqual([
      reservedWith(0, 'order'),
      reservedWith(0),
    ]);
    await declined.settle('DECLINED');
    await sim('clock', { advanceSeconds: 27 * 86_400 });
    await Promise.all([declined.reaches('failed'), unclaimed.reaches('returned')]);
    for (const purchase of [declined, unapproved, unclaimed])
      expect(await purchase.books()).toEqual(NEVER_PAID);
  });
});
