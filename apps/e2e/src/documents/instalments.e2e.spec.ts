import { invoiceXml, pdfOf } from '#documents/sample';
import { sharedOutlay, type Outlay } from '#testing';
import { inDays } from '../runs/runs.fixture.js';
import { expectHonestLedger, reaches, read } from '../stops/stops.fixture.js';
import { billOf, citing, ROOMY } from './documents.fixture.js';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const newAgent = (changes = {}) => outlay.newAgent({ ...ROOMY, ...changes });
const answer = async (agent, amount, changes) => (await agent.pay(amount, changes)).body;
const approve = ({ id }) => outlay.admin.must('POST', `/v1/payments/${id}/approve`);

describe('instalments', () => {
  const part = (changes = {}) => ({ invoice: 'R-90', invoiceTotal: '100.00', ...changes });

  it('add up to the total and no more, and equal ones need repeats', async () => {
    const agent = await newAgent();
    expect(await answer(agent, '100.01', part())).toMatchObject({
      reason: 'invoice_total',
      remaining: '100.00',
    });
    const first = await answer(agent, '40.00', part());
    expect(first).toMatchObject({ verdict: 'ALLOW', invoiceTotal: '100.00', invoiceRemaining: '60.00' });
    expect(await answer(agent, '40.00', part())).toMatchObject({
      reason: 'possible_duplicate',
      duplicateOf: first.id,
    });
    expect((await answer(agent, '40.00', part({ repeats: first.id }))).invoiceRemaining).toBe('20.00');
    expect(await answer(agent, '20.01', { invoice: 'r 090' })).toMatchObject({
      reason: 'invoice_total',
      remaining: '20.00',
    });
    expect((await answer(agent, '20.00', { invoice: 'r 090' })).verdict).toBe('ALLOW');
    expect((await answer(agent, '0.01', part())).reason).toBe('duplicate');
    expect((await read(outlay, first)).invoiceRemaining).toBe('0.00');
    expect((await agent.pay('1.00', { invoiceTotal: '2.00' })).status).toBe(400);
  });

  it('are held for a higher total, until a person has approved that', async () => {
    const agent = await newAgent();
    await answer(agent, '100.00', { invoice: 'R-90' });
    const raised = await answer(agent, '30.00', part({ invoiceTotal: '150.00' }));
    expect(raised).toMatchObject({ verdict: 'HOLD', concerns: [{ reason: 'higher_total' }] });
    expect((await answer(agent, '5.00', { invoice: 'R-90' })).reason).toBe('duplicate');
    await reaches(outlay, await approve(raised), 'paid');
    expect(await answer(agent, '20.00', part({ invoiceTotal: '150.00' }))).toMatchObject({
      verdict: 'ALLOW',
      invoiceRemaining: '0.00',
    });
  });

  it('are judged by tiers on the total, and one that is freed makes room', async () => {
    const agent = await newAgent({ approvalAbove: '118.00' });
    const bill = await citing(agent, billOf());
    const [first, second] = [await answer(agent, '19.00', bill), await answer(agent, '100.00', bill)];
    expect([first.verdict, second.verdict, first.message]).toEqual([
      'HOLD',
      'HOLD',
      expect.stringContaining('total is 119.00'),
    ]);
    await reaches(outlay, await approve(second), 'paid');
    expect((await read(outlay, first)).status).toBe('held');
    await agent.api.must('POST', `/v1/payments/${first.id}/cancel`);
    expect((await read(outlay, second)).invoiceRemaining).toBe('19.00');
    await reaches(outlay, await approve(await answer(agent, '19.00', bill)), 'paid');
  });

  it('wait while another is held, so that no total stands that nobody approved', async () => {
    const agent = await newAgent();
    const first = await answer(agent, '60.00', part({ payAt: inDays(3) }));
    expect((await answer(agent, '10.00', part({ invoiceTotal: '400.00' }))).reason).toBe('higher_total');
    await agent.api.must('POST', `/v1/payments/${first.id}/cancel`);
    expect((await answer(agent, '390.00', { invoice: 'R-90' })).reason).toBe('instalment_held');
  });

  it.each([
    ['R-90 (reminder)', '100.00', undefined],
    ['R-90-3', '33.00', '100.00'],
  ])('are not paid again as %s', async (invoice, amount, invoiceTotal) => {
    const agent = await newAgent();
    for (const each of ['60.00', '40.00']) await answer(agent, each, part());
    expect(await answer(agent, amount, { invoice, invoiceTotal })).toMatchObject({
      verdict: 'HOLD',
      reason: 'possible_duplicate',
    });
  });

  it("have an e-invoice's total from when one is given, and no lower one that an agent states", async () => {
    const [agent, bill] = [await newAgent(), billOf()];
    const invoice = bill.number;
    await answer(agent, '1.00', { invoice, invoiceTotal: '500.00' });
    expect((await answer(agent, '2.00', { invoice, invoiceTotal: '9.00' })).invoiceTotal).toBe('500.00');
    expect((await answer(agent, '116.00', await citing(agent, bill))).invoiceRemaining).toBe('0.00');
    expect((await answer(agent, '381.00', { invoice })).reason).toBe('duplicate');
  });

  it('pay the rest of an invoice that is sent again with the first taken off, and never a prepayment made elsewhere', async () => {
    const agent = await newAgent();
    const rest = (bill) => citing(agent, invoiceXml(bill).replace('>119.00</Due', '>69.00</Due'));
    const [partPaid, prepaid] = [billOf(), billOf()];
    await answer(agent, '50.00', await citing(agent, partPaid));
    for (const bill of [partPaid, prepaid]) {
      for (const amount of ['30.00', '39.00'])
        expect((await answer(agent, amount, await rest(bill))).verdict).toBe('ALLOW');
      expect((await answer(agent, '0.01', await rest(bill))).reason).toBe('duplicate');
    }
  });

  it('need evidence only of their total', async () => {
    const agent = await newAgent({ requireEvidence: true });
    const bill = await citing(agent, pdfOf(['The Corner Bookshop, invoice R-90: 100.00 EUR']));
    expect((await answer(agent, '60.00', part({ ...bill, invoiceTotal: '200.00' }))).reason).toBe(
      'amount_not_found',
    );
    expect((await answer(agent, '60.00', part(bill))).verdict).toBe('ALLOW');
    expect((await answer(agent, '40.00', { ...bill, invoice: 'R-90' })).verdict).toBe('ALLOW');
  });

  it('stop at 48, past which a sum could miss some', async () => {
    const agent = await newAgent({ repeatWindow: 'PT0S' });
    const answers = await Promise.all(Array.from({ length: 70 }, () => answer(agent, '1.00', part())));
    expect(answers.filter(({ verdict }) => verdict === 'ALLOW')).toHaveLength(48);
  });
});

it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
