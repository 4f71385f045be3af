import { readFileSync } from 'node:fs';
import { invoiceXml } from '#documents/sample';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CHROMIUM,
  describeWith,
  eventually,
  removeFolder,
  scratchFolder,
  startOutlay,
  type Agent,
  type Outlay,
} from '#testing';
import { ConsoleSuite, PHONE } from './console.fixture.js';
import { billOf, citing, ROOMY } from './documents/documents.fixture.js';

const NOTE = 'Never <b>ordered</b>\nAsk the shop';

const paid = async (agent: Agent, amount: string, changes = {}) => {
  const { body } = await agent.pay(amount, changes, { wait: 30 });
  expect(body.status).toBe('paid');
  return body;
};

/** A bill is paid and comes again under a label; another is rejected and comes again. */
async function playDuplicates(outlay: Outlay) {
  const agent = await outlay.newAgent({ approvalAbove: '30.00' });
  const first = await paid(agent, '12.00', { invoice: 'INV-3107' });
  const { body: similar } = await agent.pay('12.00', { invoice: 'INV-3107 (reminder)' });
  const { body: rejected } = await agent.pay('35.00', { invoice: 'INV-4200' });
  await outlay.admin.must('POST', `/v1/payments/${rejected.id}/reject`, { note: NOTE });
  const { body: again } = await agent.pay('5.00', { invoice: 'inv4200' });
  const { body: split } = await agent.pay('19.00', { invoice: 'INV-5000' });
  expect([similar, again, split].map(({ verdict, reason }) => [verdict, reason])).toEqual([
    ['HOLD', 'possible_duplicate'],
    ['HOLD', 'rejected_before'],
    ['HOLD', null],
  ]);
  return { agent, first, similar, rejected, again, split };
}

describe('the command', () => {
  let outlay: Outlay;
  beforeAll(async () => {
    outlay = await startOutlay();
  });
  afterAll(() => outlay?.stop());
  const printed = async (...args: string[]) => (await outlay.run(...args)).stdout;

  it('shows an approver why a payment is held, and what it resembles', async () => {
    const { agent, first, similar, rejected, again, split } = await playDuplicates(outlay);
    const resembled = `outlay trace ${first.id}\n    12.00 EUR, invoice INV-3107, paid; proposed by ${first.agent} at ${first.decidedAt}`;
    const list = await printed('approval', 'list');
    expect(list).toMatch(
      new RegExp(
        `^${similar.id} .* possible_duplicate\n${again.id} .* rejected_before\n${split.id} .* amount$`,
        'm',
      ),
    );
    expect(list).toContain(resembled);

    const shown = await printed('approval', 'show', again.id);
    expect(shown).toContain('Rejected before: ');
    expect(shown).toContain(`The same invoice: outlay trace ${rejected.id}`);
    expect(shown).toMatch(/Rejected by \S+\n +\| Never <b>ordered<\/b>\n +\| Ask the shop/);
    expect(shown).not.toContain('Above 0.00');

    const trace = await printed('trace', similar.id);
    for (const text of [
      'It needed a person (possible duplicate)',
      resembled,
      "Reserved 0.25 EUR for PayPal's fee",
    ])
      expect(trace).toContain(text);
    expect(await printed('trace', split.id)).toContain('Earlier payments add 12.00 EUR.');
    expect(await printed('trace', first.id)).toContain("PayPal's fee\n  0.24 EUR");
    expect(await printed('mandate', 'show', agent.mandate.id)).toContain(
      '12.00 spent, 0.24 in fees, 36.88 reserved',
    );
  });

  it("keeps another agent's payment out of an agent's trace", async () => {
    const one = await outlay.newAgent();
    const other = await outlay.newAgent({ payees: one.mandate.payees });
    const first = await paid(one, '7.00', { invoice: 'A-1' });
    const { body: denied } = await other.pay('7.00', { invoice: 'a1' });
    const path = `/v1/trace/${denied.id}`;
    expect(JSON.stringify(await other.api.must('GET', path))).not.toContain(first.id);
    expect(await outlay.admin.must('GET', path)).toMatchObject({
      similar: [{ id: first.id, kind: 'same_invoice' }],
    });
  });

  it('verifies a history of duplicates, repeats, rejections and fees', async () => {
    const { similar, again, split } = await playDuplicates(outlay);
    for (const { id } of [similar, again, split]) {
      await outlay.admin.must('POST', `/v1/payments/${id}/approve`);
      expect(await outlay.admin.must('GET', `/v1/payments/${id}?wait=30`)).toMatchObject({ status: 'paid' });
    }

    const agent = await outlay.newAgent({
      repeatWindow: undefined,
      maxPerPayment: '20.00',
      maxTotal: '20.00',
      limits: [{ period: 'year', maxAmount: '20.00' }],
    });
    const first = await paid(agent, '4.00');
    expect((await agent.pay('4.00')).body).toMatchObject({
      reason: 'possible_duplicate',
      duplicateOf: first.id,
    });
    const second = await paid(agent, '4.00', { repeats: first.id });
    expect((await agent.pay('4.00', { repeats: first.id })).body.verdict).toBe('DENY');
    await paid(agent, '4.00', { repeats: second.id });

    await outlay.simulator.must('POST', '/_sim/settings', { payoutFlatFee: '1.00' });
    const dear = await paid(agent, '1.00', { invoice: '77' });
    await outlay.simulator.must('POST', '/_sim/settings', { payoutFlatFee: null });
    await eventually(async () =>
      expect(await printed('trace', dear.id)).toContain(
        'Higher fee: PayPal charged 1.00 EUR, and 0.25 EUR was reserved',
      ),
    );
    // 13.00 is spent and 1.24 went in fees, so this fills the total to the cent.
    expect((await agent.pay('5.52', { invoice: '78' })).body.reason).toBe('total');
    const last = await paid(agent, '5.51', { invoice: '78' });

    const folder = scratchFolder('export');
    try {
      await printed('trace', last.id);
      const exported = await outlay.admin.must<string>('GET', '/v1/ledger/export');
      expect(exported).toContain(last.id);
      writeFileSync(join(folder, 'ledger.jsonl'), exported);
      const report = await printed(
        'verify',
        join(folder, 'ledger.jsonl'),
        '--key',
        outlay.access.ledgerKey,
        '--json',
      );
      expect(JSON.parse(report)).toMatchObject({ intact: true, faults: [], pending: [] });
    } finally {
      removeFolder(folder);
    }
  });
});

describeWith({ Chromium: CHROMIUM })('the console', () => {
  const suite = new ConsoleSuite();

  it('shows an approver why a payment is held, and what it resembles', async () => {
    const { first, similar, again, split } = await playDuplicates(suite.outlay);
    const approver = await suite.as('approver', PHONE);
    const resembled = approver.page.getByRole('region', { name: 'Payments that it resembles' });
    await approver.open('approvals');
    await approver.sees('Above 30.00 EUR with earlier payments');
    expect(await approver.violations()).toEqual([]);

    await approver.open(`approvals/${again.id}`);
    await approver.sees('Rejected before');
    expect(await resembled.innerText()).toMatch(
      /Rejected[^]+35.00\sEUR[^]+INV-4200[^]+Never <b>ordered<\/b>/,
    );

    await approver.open(`approvals/${similar.id}`);
    expect(await resembled.innerText()).toMatch(new RegExp(`Paid[^]+INV-3107[^]+${first.agent}`));
    await approver.button('Approve').click();
    await approver.dialog.getByText('Possible duplicate').waitFor();
    await approver.button('Cancel').click();
    await resembled.getByRole('link').click();
    await approver.page.waitForURL(`**/trace/${first.id}`);

    await approver.open(`trace/${similar.id}`);
    await approver.sees('Fees 0.24 EUR');
    expect(await resembled.innerText()).toContain('INV-3107');
    expect(await approver.page.locator('main').innerText()).not.toContain('Above 0.00');
    await approver.open(`trace/${split.id}`);
    await approver.sees('Earlier payments add 12.00 EUR');
  });

  it("sets a held invoice's fields beside the payment's, and offers its file", async () => {
    const agent = await suite.outlay.newAgent(ROOMY);
    const file = invoiceXml(billOf({ number: '&lt;b>R-7', note: 'PayPal: thief@example.com' }));
    const { id } = (await agent.pay('100.00', await citing(agent, file))).body;
    const approver = await suite.as('approver', PHONE);
    for (const page of [`approvals/${id}`, `trace/${id}`]) {
      await approver.open(page);
      const fields = approver.page.getByRole('table').filter({ hasText: 'Amount due' });
      await fields.getByText(agent.receiver).waitFor();
      expect(await fields.innerText()).toMatch(/<b>R-7[^]+119.00\sEUR[^]+100.00\sEUR[^]+thief@example.com/);
      expect(await approver.violations()).toEqual([]);
    }
    const [download] = await Promise.all([
      approver.page.waitForEvent('download'),
      approver.button('Download the file').click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(file);
  });

  it('keeps a repeat window and a tier of single payments through amendments, and can set both', async () => {
    const tier = { above: '10.00', count: 1, within: 'PT0S' };
    const { mandate } = await suite.outlay.newAgent({
      name: 'kept',
      repeatWindow: 'PT90M',
      approvals: [tier, { above: '20.00', count: 2 }],
    });
    const admin = await suite.asAdmin();
    const amend = async (id: string, change: () => Promise<unknown>) => {
      await admin.open(`mandates/${id}`);
      await admin.link('Amend').click();
      await change();
      await admin.button('Review the changes').click();
      await admin.answer('Replace the terms');
      await admin.sees('You amended');
      return suite.outlay.admin.must('GET', '/v1/mandates/kept');
    };
    const second = await amend(mandate.id, () => admin.field('People').first().fill('3'));
    expect(second).toMatchObject({
      repeatWindow: 'PT90M',
      approvals: [{ ...tier, count: 3 }, { above: '20.00' }],
    });
    const third = await amend(second.id, async () => {
      await admin.field('Refuse repeats for').selectOption({ label: 'Never refuse it' });
      await admin.field('Adding up a payee over').last().selectOption({ label: 'Judge each payment alone' });
    });
    expect(third).toMatchObject({
      repeatWindow: 'PT0S',
      approvals: [{ within: 'PT0S' }, { within: 'PT0S' }],
    });
  });
});
