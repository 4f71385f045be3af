import { strFromU8, unzipSync } from 'fflate';
import type { Payment } from '#contracts';
import { eventually, startOutlay, until, type Outlay, type Transfer } from '#testing';
import { Purchase, RAILS } from './paypal.fixture.js';
import { Books } from './reconciliation.fixture.js';

let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  outlay = await startOutlay({
    settings: { OUTLAY_STUCK_AFTER_SECONDS: '3', OUTLAY_SEARCH_INTERVAL_SECONDS: '5' },
  });
  books = new Books(outlay);
});
afterAll(() => outlay?.stop());

const sim = <Result = Transfer>(path: string, body: object = {}): Promise<Result> =>
  outlay.simulator.must('POST', `/_sim/${path}`, body);
const matchOf = async (id: string) =>
  (await books.synced()).payments.find((payment) => payment.id === id)?.match;

async function paidOrder(as: 'self' | 'other'): Promise<Payment> {
  const order = await Purchase.make(outlay, 'order');
  await sim(`orders/${(await order.reaches('awaiting_payer')).paypalIds.orderId}/approve`, { as });
  return order.reaches('paid');
}

describe('no false alarm', () => {
  it('matches every rail, an order by its invoice id, and shows one paid from another account as such', async () => {
    const [other, ...own] = await Promise.all([
      paidOrder('other'),
      ...RAILS.map(async (rail) =>
        (await (await Purchase.make(outlay, rail)).approveAsPayer()).reaches('paid'),
      ),
    ]);
    const report = await books.synced();
    expect(report).toMatchObject({ verdict: 'verified_zero', findings: [] });
    const listed = ({ id }: Payment) => report.payments.find((payment) => payment.id === id);
    expect([other, ...own].map((payment) => listed(payment)?.match)).toEqual([
      'other_account',
      'matched',
      'matched',
      'matched',
    ]);
    expect(listed(own[1])?.paypalId).not.toBe(own[1].paypalIds.captureId);
  });

  it('shows fees, conversions, holds and funding, and counts none as a payment', async () => {
    for (const code of ['T0106', 'T0200', 'T1501'])
      await sim('rows', { code, amount: '-3.00', currency: 'EUR' });
    await sim('rows', { code: 'T0300', amount: '3.00', currency: 'EUR' });
    const { verdict, movements } = await books.synced();
    expect(verdict).toBe('verified_zero');
    expect(movements.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['fee', 'conversion', 'hold', 'funding']),
    );
  });
});

it("reports a payment's agent, task, mandate and approver, and keeps currencies and formulas apart", async () => {
  const agent = await outlay.newAgent({ currency: 'USD', approvalAbove: '5.00' });
  const task = await agent.openTask({ task: '=1+1' });
  const { id } = (await task.pay('20.00')).body;
  await (await outlay.keyFor('approver', 'alex')).must('POST', `/v1/payments/${id}/approve`, {});
  await until(async () => (await matchOf(id)) === 'matched');
  const { payments, totals } = await books.report();
  expect(payments.find((payment) => payment.id === id)).toMatchObject({
    agent: agent.mandate.agent,
    task: '=1+1',
    mandateId: task.mandate.id,
    approver: 'alex',
    fee: { amount: '0.40', currency: 'USD' },
  });
  expect(totals).toMatchObject([
    { currency: 'EUR', amount: '120.00' },
    { currency: 'USD', amount: '20.00', byAgent: [{ name: agent.mandate.agent, count: 1 }] },
  ]);
  expect((await outlay.admin.get('/v1/reconciliation?format=csv')).bytes.toString()).toContain(`"'=1+1"`);
  const workbook = unzipSync((await outlay.admin.get('/v1/reconciliation?format=xlsx')).bytes);
  const xml = Object.values(workbook)
    .map((part) => strFromU8(part))
    .join();
  expect([xml.includes('>=1+1</t>'), xml.includes('<f>')]).toEqual([true, false]);
});

describe('findings', () => {
  it('unknown_debit blocks a passing verdict until it is explained', async () => {
    await sim('rows', { code: 'T9900', amount: '-4.00', currency: 'EUR' });
    const { verdict, findings, outOfRegister } = await books.synced();
    expect([verdict, findings, outOfRegister]).toMatchObject([
      'discrepancies',
      [{ kind: 'unknown_debit' }],
      [],
    ]);
    await outlay.admin.must('POST', `/v1/reconciliation/findings/${findings[0].id}/explain`, {
      note: 'A correction',
    });
    expect((await books.synced()).verdict).toBe('accounted_for');
  });

  it('out_of_register: the scheduled search finds a payment that sent no webhook', async () => {
    await books.awaitFinding((await books.payAround()).id, 'out_of_register');
  });

  it('paid_twice: a copied reference launders nothing', async () => {
    const purchase = await Purchase.make(outlay, 'payout');
    const { id } = await purchase.reaches('paid');
    const twin = await books.payAround({ amount: '30.00', receiver: purchase.receiver, reference: id });
    const theft = await books.payAround({ amount: '30.00', invoice: id });
    expect(await matchOf(id)).toBe('matched');
    expect(await books.openKindsOn(twin.id)).toEqual(['out_of_register', 'paid_twice']);
    expect(await books.openKindsOn(theft.id)).toEqual(['out_of_register']);
  });

  it('paid_though_refused: under a denied payment, and under a failed one', async () => {
    const denied = (await (await outlay.newAgent()).pay('89.90')).body;
    await sim('faults', { fault: 'decline' });
    const failed = await Purchase.make(outlay, 'payout');
    await failed.reaches('failed');
    await books.payAround({ amount: '89.90', reference: denied.id });
    await books.payAround({ amount: '30.00', receiver: failed.receiver, reference: failed.id });
    await books.sync();
    for (const { id } of [denied, failed]) await books.awaitFinding(id, 'paid_though_refused');
  });

  it('absent_at_paypal: a person says paid, and the books lack it', async () => {
    await sim('faults', { fault: 'decline' });
    const { id } = await (await Purchase.make(outlay, 'payout')).reaches('failed');
    await outlay.admin.must('POST', `/v1/payments/${id}/resolve`, { outcome: 'paid', reason: 'A mistake' });
    expect(await matchOf(id)).toBe('unmatched');
    expect(await books.openKindsOn(id)).toEqual(['absent_at_paypal']);
  });

  it.each([
    ['amount_differs', 'wrong_amount'],
    ['payee_differs', 'wrong_payee'],
  ] as const)('%s: PayPal did something else', async (kind, fault) => {
    await sim('faults', { fault });
    await books.awaitFinding((await Purchase.make(outlay, 'payout')).id, kind);
  });

  it('currency_differs: our side of an order is in another currency', async () => {
    const { id } = await paidOrder('other');
    await sim('rows', { code: 'T0006', amount: '-30.00', currency: 'USD', invoice: id });
    await books.sync();
    expect(await books.openKindsOn(id)).toEqual(['currency_differs']);
  });

  it('reversed and disputed: each once, however many sources tell of it', async () => {
    const [payout, order, disputed] = await Promise.all([
      Purchase.make(outlay, 'payout').then((purchase) => purchase.reaches('paid')),
      paidOrder('self'),
      paidOrder('self'),
    ]);
    await sim(`transfers/${payout.paypalIds.transactionId}/reverse`);
    await sim(`transfers/${order.paypalIds.captureId}/refund`);
    await sim(`transfers/${disputed.paypalIds.captureId}/dispute`);
    await books.awaitFinding(disputed.id, 'disputed');
    await books.sync();
    for (const { id } of [payout, order]) expect(await books.openKindsOn(id)).toEqual(['reversed']);
  });

  it('stuck: closes itself when the payment settles', async () => {
    await sim('faults', { fault: 'pending' });
    const purchase = await Purchase.make(outlay, 'payout');
    await books.awaitFinding(purchase.id, 'stuck');
    await purchase.settle();
    await eventually(async () =>
      expect(await books.findingsOn(purchase.id)).toMatchObject([{ kind: 'stuck', status: 'closed' }]),
    );
  });

  it('a refund made by hand before ours is out of register, and ours fails', async () => {
    const ours = await Purchase.prepare(outlay, 'refund');
    const theirs = await sim(`transfers/${ours.captureId}/refund`);
    await (await ours.propose()).reaches('failed');
    expect(await matchOf(ours.id)).toBe('unmatched');
    expect([await books.openKindsOn(theirs.id), await books.openKindsOn(ours.id)]).toEqual([
      ['out_of_register'],
      [],
    ]);
  });

  it('are chained, and freeze nothing unless that is set', async () => {
    await until(async () =>
      (await outlay.admin.must<string>('GET', '/v1/ledger/export')).includes('paid_twice'),
    );
    expect((await (await outlay.newAgent()).pay('1.00')).body.verdict).toBe('ALLOW');
  });
});
