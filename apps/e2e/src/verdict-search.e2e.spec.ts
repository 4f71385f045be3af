import type { Payment, Trace } from '#contracts';
import { startOutlay, until, type Outlay, type Transfer } from '#testing';
import { PAID_ONCE, Purchase } from './paypal.fixture.js';
import { Books } from './reconciliation.fixture.js';

const DAY_MS = 86_400_000;
const START = Math.floor(Date.now() / 1_000) * 1_000;
const ago = (days: number): string => new Date(START - days * DAY_MS).toISOString();
const days = (from: number, to: number) => ({ from: ago(from), to: ago(to) });
let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  outlay = await startOutlay();
  books = new Books(outlay);
});
afterAll(() => outlay?.stop());

const sim = <Result = Transfer>(path: string, body: object = {}): Promise<Result> =>
  outlay.simulator.must('POST', `/_sim/${path}`, body);
const addRow = async (code: string, amount: string, more: object): Promise<string> =>
  (await sim<{ ids: string[] }>('rows', { code, amount, currency: 'EUR', ...more })).ids[0];
const resolve = ({ id }: { id: string }, outcome: string, reference?: string) =>
  outlay.admin.post<Payment>(`/v1/payments/${id}/resolve`, { outcome, reference, reason: 'By hand' });
const tracedTo = async (reference: string): Promise<string> =>
  (await outlay.admin.must<Trace>('GET', `/v1/trace/${reference}`)).paymentId;

async function verdictOn(period: Record<string, string>) {
  const { problems } = await books.sync(period);
  return { problems, ...(await books.report(period)) };
}

/** PayPal pays, the reply is lost, and no repeat gets through before a person settles it. */
async function lostAndResolved(outcome: string): Promise<[Purchase, Transfer]> {
  // An earlier lost payout has taken the next batch number, and the faults below must not be spent on finding that out.
  await (await Purchase.make(outlay, 'payout')).reaches('paid');
  await sim('faults', { fault: 'webhook_lost' });
  await sim('faults', { fault: 'error_after_commit' });
  await sim('faults', { fault: 'error_before_commit', times: 1_000 });
  const purchase = await Purchase.make(outlay, 'payout');
  await purchase.reaches('unknown');
  await until(async () => (await resolve(purchase, outcome)).status === 200);
  await outlay.simulator.must('DELETE', '/_sim/faults');
  return [purchase, (await outlay.transfersTo(purchase.receiver))[0]];
}

describe('an honest account passes', () => {
  it('with a payout to an alias, one that returns, and a refund', async () => {
    const alias = await Purchase.prepare(outlay, 'payout');
    await sim('settings', {
      aliases: { [alias.receiver]: 'primary@example.com' },
      eventListLagSeconds: 3_600,
    });
    await sim('faults', { fault: 'webhook_lost' });
    await (await alias.propose()).reaches('paid');
    const unclaimed = await Purchase.make(outlay, 'payout', 'unregistered');
    await unclaimed.settle('RETURNED');
    await unclaimed.reaches('returned');
    const capture = await sim('captures', { amount: '9.00', currency: 'EUR' });
    const payee = {
      id: 'customer',
      name: 'A customer',
      rail: 'refund',
      anyCapture: true,
    };
    const agent = await outlay.newAgent({ payees: [payee] });
    const { body: refund } = await agent.pay('9.00', { captureId: capture.id }, { wait: 30 });
    expect(await books.synced()).toMatchObject({
      verdict: 'verified_zero',
      findings: [],
      counts: { matched: 3 },
    });
    await sim('settings', { eventListLagSeconds: 0 });
    expect(await tracedTo(capture.id)).toBe(refund.id);
    expect((await agent.api.must<Trace>('GET', `/v1/trace/${capture.id}`)).paymentId).toBe(refund.id);
    expect((await alias.agent.api.get(`/v1/trace/${capture.id}`)).status).toBe(404);
  });

  it.each([
    [100, { searchDate: 'updated', pendingInBalance: 'all' }],
    [200, { searchDate: 'initiated', pendingInBalance: 'none' }],
    [300, { searchDate: 'updated', pendingInBalance: 'debits' }],
  ])(
    'with a reserve, and funding that completes in a later window (%i days ago, %j)',
    async (day, readings) => {
      await sim('settings', readings);
      await addRow('T2103', '-70.00', { at: ago(day + 5) });
      await addRow('T0300', '500.00', { at: ago(day + 1), completedAt: ago(day - 3) });
      for (const period of [days(day + 10, day), days(day, day - 10)])
        expect(await verdictOn(period)).toMatchObject({ verdict: 'verified_zero', problems: [] });
    },
  );

  it('with funding that search lists two months before the balance counts it', async () => {
    await sim('settings', { searchDate: 'initiated' });
    await addRow('T0300', '600.00', { at: ago(870), completedAt: ago(805) });
    expect(await verdictOn(days(810, 800))).toMatchObject({ verdict: 'verified_zero', problems: [] });
    await sim('settings', { searchDate: 'updated' });
  });
});

describe('search', () => {
  it('shows a transfer to another account, and an unlisted code in a harmless range, as unknown', async () => {
    const codes = ['T2000', 'T2001', 'T2003', 'T2004', 'T0199', 'T0499', 'T1599', 'T2199'];
    for (const code of codes) await addRow(code, '-3.00', { at: ago(425) });
    const { findings } = await verdictOn(days(430, 420));
    expect(findings.map(({ kind }) => kind)).toEqual(codes.map(() => 'unknown_debit'));
    for (const { id } of findings)
      await outlay.admin.must('POST', `/v1/reconciliation/findings/${id}/explain`, { note: 'Ours' });
    expect(await books.report(days(430, 420))).toMatchObject({
      verdict: 'accounted_for',
      message: expect.stringMatching(/8 debits or differences rest on.+8 explained debits of 24.00 EUR/),
    });
  });

  it('keeps the finding of a pending debit that completes, and so moves to a later window', async () => {
    const id = await addRow('T0000', '-8.00', { at: ago(445), status: 'P' });
    expect((await verdictOn(days(450, 440))).verdict).toBe('discrepancies');
    await sim(`rows/${id}/settle`, { at: ago(435) });
    expect(await verdictOn(days(450, 440))).toMatchObject({ gaps: [], outOfRegister: [{ reference: id }] });
  });

  it.each([
    ['search_error', 500],
    ['search_garbles_row', 600],
    ['search_unavailable', 700],
  ])('reads the windows after one with %s', async (fault, day) => {
    await addRow('T0000', '-4.00', { at: ago(day + 55) });
    const later = await addRow('T0000', '-6.00', { at: ago(day + 5) });
    await sim('faults', { fault, times: fault === 'search_garbles_row' ? 2 : 1 });
    expect(await verdictOn(days(day + 60, day))).toMatchObject({
      problems: [expect.stringContaining(ago(day + 60))],
      gaps: [days(day + 60, day + 29)],
      outOfRegister: [{ reference: later }],
    });
  });
});

describe('settling by hand', () => {
  it.each(['returned', 'failed'])(
    'a payment that PayPal paid as %s is a finding, until one step books it',
    async (outcome) => {
      const [purchase, transfer] = await lostAndResolved(outcome);
      expect((await books.synced()).verdict).toBe('discrepancies');
      expect(await books.findingsOn(purchase.id)).toMatchObject([
        {
          kind: 'paid_though_refused',
          status: 'open',
          message: expect.stringContaining(`as paid with the reference ${transfer.id}`),
        },
      ]);
      expect((await resolve(purchase, 'paid', transfer.id)).status).toBe(200);
      expect(await purchase.books()).toEqual(PAID_ONCE);
      expect((await books.synced()).verdict).toBe('verified_zero');
    },
  );

  it('is refused under any id that PayPal gave the executor for another payment', async () => {
    const { paypalIds } = await (await Purchase.make(outlay, 'payout')).reaches('paid');
    await sim('faults', { fault: 'decline' });
    const failed = await (await Purchase.make(outlay, 'payout')).reaches('failed');
    for (const id of Object.values(paypalIds))
      expect((await resolve(failed, 'paid', id)).body).toMatchObject({
        status: 409,
        detail: expect.stringContaining('another payment'),
      });
  });

  it('is refused under the order id of a payment that was itself settled by hand', async () => {
    const [first, second] = [await Purchase.make(outlay, 'order'), await Purchase.make(outlay, 'order')];
    const { orderId } = (await first.reaches('awaiting_payer')).paypalIds;
    await second.reaches('awaiting_payer');
    expect((await resolve(first, 'failed')).status).toBe(200);
    expect((await resolve(second, 'paid', orderId)).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining(first.id),
    });
  });

  it("is a finding under the payer's id of an order, which trace finds, until the reference is corrected", async () => {
    const order = await (await (await Purchase.make(outlay, 'order')).approveAsPayer()).reaches('paid');
    const [purchase, transfer] = await lostAndResolved('paid');
    const { paypalId: payersId } = (await books.synced()).payments.find(({ id }) => id === order.id);
    expect([await tracedTo(payersId), await tracedTo(transfer.id)]).toEqual([order.id, purchase.id]);
    await resolve(purchase, 'paid', payersId);
    expect((await books.synced()).findings).toMatchObject([
      { kind: 'absent_at_paypal', paymentId: purchase.id },
    ]);
    await resolve(purchase, 'paid', transfer.id);
    expect(await books.synced()).toMatchObject({ verdict: 'verified_zero', findings: [] });
    expect([await purchase.books(), await tracedTo(payersId)]).toEqual([PAID_ONCE, order.id]);
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
  });
});

it('takes missed webhooks from the event list, however late it shows them, and asks for no resend', async () => {
  await books.sync();
  const before = (await books.report()).webhooks.fromEventList;
  await sim('settings', { searchLagSeconds: 7_200, eventListLagSeconds: 3_600 });
  await sim('faults', { fault: 'webhook_lost', times: 2 });
  await sim('clock', { now: new Date(Date.now() - 163_000).toISOString() });
  const missed = [await books.payAround({ webhook: true }), await books.payAround({ webhook: true })];
  await sim('clock', { now: new Date().toISOString() });
  expect((await books.sync()).webhooksResent).toBe(0);
  await sim('settings', { eventListLagSeconds: 163 });
  expect([(await books.sync()).webhooksResent, (await books.sync()).webhooksResent]).toEqual([2, 0]);
  for (const { id } of missed) await books.awaitFinding(id, 'out_of_register');
  expect((await books.report()).webhooks.fromEventList).toBe(before + 2);
  const calls = await outlay.simulator.must<{ path: string }[]>('GET', '/_sim/calls');
  expect(calls.filter(({ path }) => path.endsWith('/resend'))).toEqual([]);
});
