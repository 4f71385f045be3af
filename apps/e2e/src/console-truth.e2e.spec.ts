import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, Ap2Wallet, CHROMIUM, describeWith, until, type Outlay } from '#testing';
import { ConsoleSuite, PHONE, STATEMENT } from './console.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';

describeWith({ Chromium: CHROMIUM })('what the console says and shows', () => {
  const suite = new ConsoleSuite();
  const { asAdmin, as } = suite;
  let outlay: Outlay, books: Books;
  beforeAll(() => {
    outlay = suite.outlay;
    books = new Books(outlay);
  });
  const paid = async (agent: Agent, amount: string, changes = {}) =>
    (await agent.pay(amount, changes, { wait: 30 })).body;

  it('amends a paused mandate after showing the difference, what stops and a backtest, though the reply is lost', async () => {
    const agent = await outlay.newAgent({
      name: 'paused',
      approvals: [{ above: '30.00', count: 1, within: 'PT0S' }],
      maxTotal: '500',
      nonce: 'kept',
    });
    const { id } = agent.mandate;
    await paid(agent, '30.00');
    await paid(await agent.openTask(), '5.00');
    await agent.pay('35.00');
    const admin = await asAdmin();
    await admin.open(`issue/${id}`);
    await admin.button('Review the changes').click();
    await admin.sees('No term is changed');
    await admin.fill({ 'Most per payment': '20', 'Most in all': '20' });
    await admin.button('Review the changes').click();
    for (const text of [
      'In all500.00 EUR20.00 EUR',
      'It ends 1 held payment',
      'Of 3 proposals',
      'Amount: Above the most per payment',
    ])
      await admin.sees(text);
    expect(await admin.violations()).toEqual([]);

    // While the dialog is open, the agent has another payment held and a colleague pauses the mandate.
    await agent.pay('36.00');
    await outlay.admin.must('POST', `/v1/mandates/${id}/pause`);
    await admin.answer('Replace the terms');
    await admin.sees('It would now stop more than was shown');
    await admin.sees('It ends 2 held payments');
    await admin.loseReplyTo('/v1/mandates');
    await admin.answer('Replace the terms');
    for (const text of [
      'You amended the mandate',
      'It stays paused.',
      'Nothing left: 15.70 EUR over the cap of 20.00 EUR',
      'Per payment40.00 EUR20.00 EUR',
    ])
      await admin.sees(text);
    expect(await outlay.admin.must('GET', '/v1/mandates/paused')).toMatchObject({
      maxTotal: '20',
      nonce: 'kept',
      validUntil: agent.mandate.validUntil,
    });

    const amountsDecided = async () => {
      await admin.link('Its decisions').click();
      await admin.sees('Only under one');
      await admin.settled();
      return (await admin.page.locator('td.figure').allInnerTexts()).map((text) => text.split('.')[0]);
    };
    expect(await amountsDecided()).toEqual(['36', '35', '5', '30']);
    await agent.pay('1.00', { mandateId: 'paused' });
    await admin.open(`mandates/${id}`);
    await admin.sees('Spent 35.00 EURFees 0.70 EURReserved 0.00 EURUnder this version alone');
    expect(await amountsDecided()).toEqual(['36', '35', '5', '30']);
  });

  it('issues a named mandate once, and says so when its terms or its name come again', async () => {
    const admin = await asAdmin();
    const issue = async (values) => {
      await admin.open('issue');
      await admin.fill({ 'Mandate name': 'twice', ...values });
      await admin.button('Issue the mandate').click();
    };
    await issue({});
    await admin.sees('You issued the mandate twice');
    await issue({});
    await admin.sees('Nothing new was issued');
    await issue({ 'Most in all': '60000' });
    expect(await admin.errorAt(admin.field('Mandate name'))).toContain('belongs to a live mandate');
  });

  it("shows what a task can really spend, a parent's pause, new tasks and a freeze, unprompted", async () => {
    const agent = await outlay.newAgent({ maxPerPayment: '100.00' });
    const admin = await asAdmin();
    await admin.page.clock.install();
    await admin.open(`mandates/${agent.mandate.id}`);
    const task = await agent.openTask({ maxTotal: '90.00' });
    await paid(agent, '85.00');
    await admin.waitHalfAMinute();
    await admin.sees('Left 13.30 EUR, all that its parent has');

    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/pause`);
    await admin.open(`mandates/${task.mandate.id}`);
    await admin.sees('a mandate above it is paused');
    expect(await admin.button('Resume').count()).toBe(0);
    await admin.confirm('Pause');
    await outlay.admin.must('POST', '/v1/freeze');
    await admin.confirm('Resume');
    await admin.sees('It still allows nothing, because its parent is paused.');
    await admin.sees('All spending is frozen');
    await outlay.admin.must('POST', '/v1/unfreeze');
  });

  it('heads a finished payment with what PayPal did later, and gives a proof that verifies', async () => {
    const agent = await outlay.newAgent();
    const payment = await paid(agent, '12.00', { evidence: [] });
    const auditor = await as('auditor');
    await auditor.page.clock.install();
    await auditor.open(`trace/${payment.id}`);
    await auditor.sees('The agent gave no evidence.');
    const file = join(outlay.folder, 'proof.jsonl');
    writeFileSync(file, await auditor.download('Download the proof'));
    expect((await outlay.run('verify', file, '--key', outlay.access.ledgerKey)).status).toBe(0);

    const [{ id }] = await outlay.transfersTo(agent.receiver);
    await outlay.simulator.must('POST', `/_sim/transfers/${id}/reverse`);
    await books.sync();
    await until(async () =>
      JSON.stringify(await outlay.admin.must('GET', `/v1/trace/${payment.id}`)).includes('"reversed"'),
    );
    await auditor.waitHalfAMinute();
    await auditor.sees('Paid, then reversed or refunded');
  });

  it('presumes no outcome, and offers to resolve again when PayPal paid what was resolved as failed', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'error_before_commit', times: 1_000 });
    const { body: payment } = await agent.pay('13.00');
    const admin = await asAdmin();
    await admin.open(`trace/${payment.id}`);
    await admin.sees('Outcome unknown');
    await admin.button('Resolve').click();
    await admin.sees('Settle 13.00 EUR to The Corner Bookshop by hand?');
    expect(await admin.field('What PayPal shows').inputValue()).toBe('');
    await admin.field('What PayPal shows').selectOption('failed');
    await admin.fill({ Reason: 'Not in the activity' });
    await admin.loseReplyTo('/resolve');
    await admin.answer('Resolve');
    await admin.sees('is recorded as failed');
    await outlay.simulator.must('DELETE', '/_sim/faults');

    await books.payAround({ amount: '13.00', receiver: agent.receiver, reference: payment.id });
    await books.sync();
    await books.awaitFinding(payment.id, 'paid_though_refused');
    await admin.page.reload();
    await admin.sees('Failed, but PayPal paid it');
    expect(await admin.page.getByText('no money moved').count()).toBe(0);
    await admin.button('Resolve').click();
    await admin.field('What PayPal shows').selectOption('paid');
    await admin.fill({ Reason: 'The finding shows it' });
    await admin.answer('Resolve');
    await admin.sees('is recorded as paid');
    expect((await agent.budget()).spent).toBe('13.00');
  });

  it("counts an order's capture by itself, heads it with a dispute, and drops a verdict when its proposal changes", async () => {
    const agent = await outlay.newAgent({
      payees: [{ id: 'shop', name: 'Shop', rail: 'order', account: 'orders@shop.example.com' }],
    });
    const order = await paid(agent, '9.00');
    await outlay.simulator.must('POST', `/_sim/orders/${order.paypalIds.orderId}/approve`, { as: 'self' });
    const approver = await as('approver');
    await approver.open(`try/${agent.mandate.id}`);
    await approver.fill({ Amount: '5', Evidence: 'Five' });
    await approver.button('Check it').click();
    await approver.sees('Would be allowed');
    await approver.fill({ 'Memo (optional)': 'Thanks' });
    await approver.sees('No verdict yet');
    await approver.button('Check it').click();
    await approver.link('See its record').click();
    await approver.sees('A check does not keep its evidence.');
    await approver.sees('the mandate allows no memo');
    await approver.open(`trace/${order.id}`);
    await approver.sees('Outlay asked PayPal to capture the order.');
    const { paypalIds } = await agent.api.must('GET', `/v1/payments/${order.id}?wait=30`);
    await outlay.simulator.must('POST', `/_sim/transfers/${paypalIds.captureId}/dispute`);
    await until(async () =>
      JSON.stringify(await outlay.admin.must('GET', `/v1/trace/${order.id}`)).includes('"disputed"'),
    );
    await approver.page.reload();
    await approver.sees('Paid, then disputed');
  });

  it('words a refusal and a payment under AP2, and keeps that term through an amendment', async () => {
    const requireAp2 = { issuers: ['wallet'] };
    const wallet = new Ap2Wallet('local');
    await outlay.admin.must('POST', '/v1/issuers', { name: 'wallet', publicKey: wallet.publicKey });
    const agent = await outlay.newAgent({ name: 'ap2', requireAp2 });
    const { body } = await agent.pay('3.00', { ap2: 'not~a~chain' });
    const admin = await asAdmin();
    await admin.open(`trace/${body.id}`);
    for (const text of ['its AP2 mandate is not valid', 'SignaturesNot verified']) await admin.sees(text);
    const ap2 = wallet.close(wallet.open([]));
    const check = await agent.api.must('POST', '/v1/checks', agent.proposal('6.40', { ap2 }));
    await admin.open(`trace/${check.id}`);
    await admin.sees('ChainA check does not keep it.');
    const payment = await paid(agent, '6.40', { ap2 });
    await admin.open(`trace/${payment.id}`);
    await admin.page.getByText('As it was sent').click();
    for (const text of [
      'SignaturesValid, from the issuer wallet',
      `Open mandate${payment.openMandateId}`,
      ap2,
    ])
      await admin.sees(text);
    await admin.page.setViewportSize(PHONE.viewport);
    expect(await admin.page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
    await admin.open('issue/ap2');
    await admin.sees('Required, from wallet');
    await admin.fill({ 'Most in all': '90' });
    await admin.button('Review the changes').click();
    await admin.answer('Replace the terms');
    await admin.sees('You amended');
    expect(await outlay.admin.must('GET', '/v1/mandates/ap2')).toMatchObject({ maxTotal: '90', requireAp2 });
  });

  it('takes back a payout that nobody has claimed', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'unclaimed' });
    const { body } = await agent.pay('6.00');
    const admin = await asAdmin();
    await admin.open(`trace/${body.id}`);
    await admin.confirm('Take it back');
    await admin.sees('You took back 6.00 EUR');
    await until(async () => (await agent.budget()).remaining === '100.00');
  });

  it('shows the same decisions at a shared address in any time zone', async () => {
    const agent = await outlay.newAgent();
    const { body } = await agent.pay('77.00');
    // These two zones are 25 hours apart, so they never share a day.
    const [east, west] = [
      await as('auditor', { timezoneId: 'Pacific/Kiritimati' }),
      await as('auditor', { timezoneId: 'Pacific/Pago_Pago' }),
    ];
    const day = new Date(body.decidedAt).toLocaleDateString('sv', { timeZone: 'Pacific/Kiritimati' });
    await east.open(`decisions?agent=${agent.mandate.agent}`);
    await east.fill({ From: day, To: day });
    await east.page.waitForURL(/to=/);
    await west.open(east.page.url().split('#/')[1]);
    await west.sees('Days are in Pacific/Kiritimati');
    await west.sees('77.00 EUR');
  });

  it('says on a refund whose capture it is and what went back before, and finds the amount in long evidence', async () => {
    const agent = await outlay.newAgent({
      approvalAbove: '10.00',
      payees: [{ id: 'customers', name: 'Customers', rail: 'refund', anyCapture: true }],
    });
    const { id: captureId } = await outlay.simulator.must('POST', '/_sim/captures', {
      amount: '60.00',
      currency: 'EUR',
      payer: 'pat@example.com',
    });
    await paid(agent, '7.00', { captureId });
    const evidence = [
      { source: 'ticket', text: `${'Terms and conditions. '.repeat(400)}Please return 25,00 EUR.` },
    ];
    const { body: held } = await agent.pay('25.00', { captureId, evidence });
    const approver = await as('approver');
    await approver.open(`approvals/${held.id}`);
    for (const text of [
      `A refund of 25.00 EUR from capture ${captureId}`,
      'pat@example.com',
      'They paid60.00 EUR',
      'Other refunds7.00 EUR Paid',
    ])
      await approver.sees(text);
    expect(await approver.page.locator('mark:visible').allInnerTexts()).toEqual(['25,00']);
  });

  it("shows a file's dates and sums before it is declared, and never praises one that counts for nothing", async () => {
    const finance = await as('finance');
    await finance.page.clock.install();
    await finance.open('reconciliation?from=2023-03-01&to=2023-03-31');
    const before = await outlay.admin.must('GET', '/v1/statements');
    await finance.chooseFile('broken.csv', STATEMENT.replaceAll('-75.00', 'some'));
    await finance.sees('No row could be read');
    await finance.chooseFile('open.csv', STATEMENT.split('\n', 2).join('\n').replace('14/03', '04/03'));
    expect(await finance.errorAt(finance.field('Its dates'))).toMatch(
      /Choose whether the day or the month comes first\.$/,
    );
    await finance.field('Its dates').selectOption('mdy');
    await finance.sees('First row3 Apr 2024');
    await finance.page.getByLabel('I declare').check();

    const march = activityFile({ id: 'MARCH000000000001', at: '2023-03-14T10:00:00Z', gross: '-1250.00' });
    await finance.chooseFile('march.csv', march);
    await finance.sees('Paid out1,250.00 EUR in 1 payment');
    expect(await finance.page.getByLabel('I declare').isChecked()).toBe(false);
    expect(await outlay.admin.must('GET', '/v1/statements')).toEqual(before);
    await finance.fill({ 'First day in it': '2023-03-01', 'Last day in it': '2023-03-31' });
    await finance.page.getByLabel('I declare').check();
    await finance.button('Upload').click();
    await finance.sees('march.csv: Imported');

    // A colleague closes the month and then withdraws the file.
    await outlay.admin.must('POST', '/v1/reconciliation/closes', { from: '2023-03-01', to: '2023-03-31' });
    await books.withdraw((await outlay.admin.must('GET', '/v1/statements')).items[0].id);
    await finance.waitHalfAMinute();
    await finance.sees('march.csv: Withdrawn');
    await finance.sees('No longer stands');

    // The file comes back, and is then uploaded with fewer days.
    await books.upload(march, { from: '2023-03-01', to: '2023-03-31', complete: 'true' });
    await finance.chooseFile('march.csv', march);
    await finance.fill({ 'First day in it': '2023-03-01', 'Last day in it': '2023-03-20' });
    await finance.page.getByLabel('I declare').check();
    await finance.button('Upload').click();
    await finance.sees('rests on it, and would no longer be verified');
    await finance.button('Replace its coverage').click();
    await finance.sees('You replaced the coverage of march.csv');
    await books.withdraw((await outlay.admin.must('GET', '/v1/statements')).items[0].id);
  });

  it('shows the money of the period that is typed, as the report and the journal have it', async () => {
    const rows = [
      { id: 'JUNE0000000000001', at: '2023-06-14T10:00:00Z', gross: '-1040.50', to: 'desk@hotel.example' },
      {
        id: 'JUNE0000000000002',
        at: '2023-06-15T10:00:00Z',
        gross: '-500.00',
        type: 'General Withdrawal',
        name: '',
      },
      { id: 'JULY0000000000001', at: '2023-07-15T10:00:00Z', gross: '-3.00', to: 'july@shop.example' },
    ];
    await books.upload(activityFile(...rows));
    await paid(await outlay.newAgent({ currency: 'JPY', maxPerPayment: '5000', maxTotal: '5000' }), '1500');
    await until(async () => (await books.report()).totals.some(({ currency }) => currency === 'JPY'));
    const auditor = await as('auditor');
    await auditor.open('reconciliation');
    await auditor.sees('Paid by decision11,500 JPY');
    await auditor.page.getByText('Approved payments (').click();
    await auditor.panel('Money').getByRole('link').first().click();
    await auditor.page.goBack();
    await auditor.sees('By agent-');
    await auditor.fill({ From: '2023-06-01', To: '2023-06-30' });
    expect((await auditor.download('CSV report')).toString()).toMatch(/JUNE0000000000001.*1040\.50/);
    for (const text of [
      'Paid without a decision11,040.50 EUR',
      'Withdrawals1500.00 EUR',
      'desk@hotel.example',
    ])
      await auditor.sees(text);
    expect(await auditor.panel('Findings').innerText()).not.toContain('july@');
    await auditor.fill({ To: '2023-05-01' });
    expect([await auditor.errorAt(auditor.field('To')), await auditor.button('CSV report').count()]).toEqual([
      'This must not be before "From".',
      0,
    ]);

    await auditor.open('journal?from=2023-06-01&to=2023-06-30');
    for (const text of ['EUR, 2 rows-1,540.50 EUR0.00 EUR-1,540.50 EUR', 'rows may be missing'])
      await auditor.sees(text);
    expect(JSON.parse(await auditor.download('JSON journal')).items.map(({ net }) => net)).toEqual([
      '-1040.50',
      '-500.00',
    ]);
  });

  it('totals the payments without a decision by currency, though it lists only the first hundred', async () => {
    const rows = Array.from({ length: 102 }, (_, nth) => ({
      id: `MANY0000000000${100 + nth}`,
      at: '2022-02-14T10:00:00Z',
      gross: '-10.01',
    }));
    await books.upload(activityFile(...rows).replace('EUR', 'USD'));
    await until(
      async () => (await books.report({ from: '2022-02-01', to: '2022-02-28' })).counts.outOfRegister === 102,
    );
    const auditor = await as('auditor');
    await auditor.open('reconciliation?from=2022-02-01&to=2022-02-28');
    for (const text of ['Paid without a decision1011,011.01 EUR', 'Paid without a decision110.01 USD'])
      await auditor.sees(text);
  });

  // Last, since the call hangs until the deployment stops.
  it('says when a resolution can be tried again while a call to PayPal hangs', async () => {
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'timeout_before_commit' });
    const { body: payment } = await (await outlay.newAgent()).pay('14.00');
    await until(async () => (await outlay.simulator.must('GET', '/_sim/faults')).fired.timeout_before_commit);
    const admin = await asAdmin();
    await admin.open(`trace/${payment.id}`);
    await admin.button('Resolve').click();
    await admin.field('What PayPal shows').selectOption('failed');
    await admin.fill({ Reason: 'It hangs' });
    await admin.answer('Resolve');
    await admin.sees(/nothing was recorded\. Try again in \d+ seconds, from /);
  });
});
