import { invoiceXml, pdfOf } from '#documents/sample';
import { sharedOutlay, type Outlay } from '#testing';
import { inDays, itemsIn, runReaches, sendRun } from '../runs/runs.fixture.js';
import { expectHonestLedger, reaches, read } from '../stops/stops.fixture.js';
import { billOf, citing, ROOMY } from './documents.fixture.js';

let outlay: Outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

const newAgent = (changes = {}) => outlay.newAgent({ ...ROOMY, ...changes });
const answer = async (agent, amount, changes) => (await agent.pay(amount, changes)).body;
const approve = ({ id }) => outlay.admin.must('POST', `/v1/payments/${id}/approve`);

describe('a payment for an e-invoice', () => {
  it('takes its number, and is a duplicate in any rendering and to any account', async () => {
    const [agent, other, bill] = [await newAgent(), await newAgent(), billOf()];
    const paid = await answer(agent, '119.00', await citing(agent, bill));
    expect(paid).toMatchObject({ verdict: 'ALLOW', invoice: bill.number, invoiceRemaining: '0.00' });
    const reminder = pdfOf(['Reminder: 119.00 EUR'], invoiceXml(bill));
    for (const file of [bill, reminder])
      for (const amount of ['119.00', '100.00'])
        expect(await answer(agent, amount, await citing(agent, file))).toMatchObject({
          reason: 'duplicate',
          duplicateOf: paid.id,
        });
    expect((await answer(agent, '1.00', { invoice: bill.number })).reason).toBe('duplicate');
    expect((await answer(other, '119.00', await citing(other, bill))).reason).toBe('duplicate');
  });

  it.each([
    ['credit_note', { typeCode: '381' }],
    ['nothing_due', { total: '0.00' }],
    ['nothing_due', { total: '-119.00' }],
    ['other_currency', { currency: 'GBP' }],
    ['other_seller', { seller: 'The Corner Bookshop Holdings' }],
    ['over_amount_due', { total: '118.99' }],
    ['other_invoice', {}, { invoice: 'R-1' }],
    ['other_total', {}, { invoiceTotal: '500.00' }],
    ['document_not_found', {}, { evidence: [{ documentId: 'doc-none' }] }],
  ])('is denied as %s, though the terms require no evidence', async (...[reason, changes, own = {}]) => {
    const agent = await newAgent();
    const proposal = { ...(await citing(agent, billOf(changes))), ...own };
    expect(await answer(agent, '119.00', proposal)).toMatchObject({ rule: 'evidence', reason });
  });

  it.each([
    ['direct_debit', invoiceXml(billOf({ means: '59' }))],
    ['paid_by_card', invoiceXml(billOf({ means: '48' }))],
    ['invoice_type', invoiceXml(billOf({ typeCode: '384' }))],
    ['total_not_shown', pdfOf(['Total 19.00 EUR'], invoiceXml(billOf()))],
  ])('is held as %s, and paid once a person approves', async (reason, file) => {
    const agent = await newAgent();
    const held = await answer(agent, '119.00', await citing(agent, file));
    expect(held).toMatchObject({ verdict: 'HOLD', reason });
    await reaches(outlay, await approve(held), 'paid');
  });

  it("is held if it names another PayPal address, and goes only to the payee's", async () => {
    const agent = await newAgent();
    const naming = (address) => citing(agent, billOf({ note: `Pay by PayPal to ${address}` }));
    expect((await answer(agent, '119.00', await naming(agent.receiver.toUpperCase()))).verdict).toBe('ALLOW');
    const held = await answer(agent, '119.00', await naming('thief@example.com'));
    const { stdout } = await outlay.run('approval', 'show', held.id);
    for (const shown of ['thief@example.com', agent.receiver, `${held.invoice}  `])
      expect(stdout).toContain(shown);
    await reaches(outlay, await approve(held), 'paid');
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(2);
  });

  it('is made on its due date, or now if that has passed', async () => {
    const agent = await newAgent();
    const due = async (dueDate) =>
      agent.pay('119.00', { ...(await citing(agent, billOf({ dueDate }))), payAt: 'due' });
    const day = inDays(20).slice(0, 10);
    expect((await due(day.replaceAll('-', ''))).body).toMatchObject({
      status: 'scheduled',
      payAt: `${day}T00:00:00.000Z`,
    });
    expect((await due('20200101')).body.status).toBe('approved');
    for (const dueDate of ['', '20990101'])
      expect((await due(dueDate)).body.errors).toMatchObject([{ field: 'payAt' }]);
  });

  it('is judged the same as an item of a run, and by a backtest', async () => {
    const agent = await newAgent();
    const bills = [billOf(), billOf({ typeCode: '381' }), billOf({ means: '59' })];
    const items = [];
    for (const bill of [...bills, bills[0]])
      items.push({ payee: 'bookshop', amount: '119.00', ...(await citing(agent, bill)) });
    const run = (await sendRun(agent, items)).body;
    expect(run).toMatchObject({
      status: 'held',
      refused: [{ reason: 'credit_note' }, { reason: 'duplicate' }],
    });
    await outlay.admin.must('POST', `/v1/runs/${run.id}/approve`);
    await runReaches(outlay, run, { status: 'completed', count: 2 });
    expect((await itemsIn(outlay, run))[0].invoice).toBe(bills[0].number);
    await answer(agent, '119.00', await citing(agent, billOf({ means: '48' })));
    await answer(agent, '120.00', await citing(agent, billOf()));
    const { terms } = await outlay.admin.must('GET', `/v1/trace/${(await itemsIn(outlay, run))[0].id}`);
    expect(
      await outlay.admin.must('POST', '/v1/backtests', { terms, mandateId: agent.mandate.id }),
    ).toMatchObject({ counts: { HOLD: 3, DENY: 3 }, changed: [] });
  });
});

describe('requireEvidence: document', () => {
  it("reads a plain PDF's own text, and nothing that the agent quotes", async () => {
    const agent = await newAgent({ requireEvidence: 'document' });
    const quote = { source: 'bill', text: 'The Corner Bookshop: 99.00 EUR' };
    const { evidence } = await citing(
      agent,
      pdfOf([
        'The Corner Bookshop',
        'Total 24.00 EUR, net 20.00 EUR',
        ...Array(900).fill('Terms and conditions apply'),
      ]),
    );
    expect((await answer(agent, '99.00', { evidence: [quote] })).reason).toBe('no_document');
    expect((await answer(agent, '99.00', { evidence: [quote, ...evidence] })).reason).toBe(
      'amount_not_found',
    );
    expect((await answer(agent, '99.00', await citing(agent, pdfOf([])))).reason).toBe('no_text');
    expect((await answer(agent, '24.00', { evidence })).verdict).toBe('ALLOW');
    expect((await answer(agent, '24.00', { evidence })).reason).toBe('duplicate');
    expect(await answer(agent, '20.00', { evidence })).toMatchObject({
      verdict: 'HOLD',
      reason: 'possible_duplicate',
    });
    const opened = await agent.api.post(`/v1/mandates/${agent.mandate.id}/tasks`, {
      task: 'lax',
      requireEvidence: true,
    });
    expect(opened.body.errors).toMatchObject([{ field: 'requireEvidence' }]);
  });
});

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

  it('stop at 48, past which a sum could miss some', async () => {
    const agent = await newAgent({ repeatWindow: 'PT0S' });
    const answers = await Promise.all(Array.from({ length: 70 }, () => answer(agent, '1.00', part())));
    expect(answers.filter(({ verdict }) => verdict === 'ALLOW')).toHaveLength(48);
  });
});

it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
