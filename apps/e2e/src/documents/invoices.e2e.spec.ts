import { invoiceXml, mailOf, pdfOf } from '#documents/sample';
import { sharedOutlay, type Outlay } from '#testing';
import { inDays, itemsIn, runReaches, sendRun } from '../runs/runs.fixture.js';
import { expectHonestLedger, reaches } from '../stops/stops.fixture.js';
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
    expect((await answer(other, '119.00', await citing(other, reminder))).reason).toBe('possible_duplicate');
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
    expect(held.concerns[0].message).toContain('thief@example.com');
    await outlay.admin.must('POST', `/v1/payments/${held.id}/erase`);
    for (const path of ['payments', 'trace'])
      expect((await outlay.admin.get(`/v1/${path}/${held.id}`)).bytes.toString()).not.toContain('thief');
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
  const plain = pdfOf(['The Corner Bookshop', 'Invoice B-100, order PO-5531', 'Total 119.00 EUR']);
  const numbered = (invoice) => ({ file: plain, invoice });
  it.each([
    ['an e-invoice as a plain PDF without its number', { file: billOf() }, { file: plain }],
    ['one PDF under its order number', numbered('B-100'), numbered('PO-5531')],
    ['one PDF inside an e-mail', { file: plain }, { file: mailOf('Reminder', { 'bill.pdf': plain }) }],
  ])('holds a bill that comes again: %s', async (_how, ...payments) => {
    const agent = await newAgent({ requireEvidence: 'document', repeatWindow: 'PT0S' });
    const verdicts = [];
    for (const { file, invoice } of payments)
      verdicts.push((await answer(agent, '119.00', { invoice, ...(await citing(agent, file)) })).verdict);
    expect(verdicts).toEqual(['ALLOW', 'HOLD']);
  });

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

it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
