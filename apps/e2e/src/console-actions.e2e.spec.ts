import { CHROMIUM, describeWith, until, type Outlay } from '#testing';
import { ConsoleSuite, PHONE, type Visitor } from './console.fixture.js';
import { suppliedAgent, supplier } from './directory.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';

describeWith({ Chromium: CHROMIUM })("a person's actions in the console", () => {
  const suite = new ConsoleSuite();
  const { visit, asAdmin, as } = suite;
  let outlay: Outlay;
  beforeAll(() => {
    outlay = suite.outlay;
  });
  const row = ({ page }: Visitor, name: string) => page.getByRole('group', { name, exact: true });
  const suppliers = (count: number) =>
    Array.from({ length: count }, (_, nth) => ({
      id: `s${nth}`,
      name: `Supplier ${nth}`,
      rail: 'payout',
      account: `s${nth}@example.com`,
    }));

  it('keeps a dialog and its note when a colleague answers, and leaves a page that has emptied', async () => {
    const agent = await outlay.newAgent({ approvalAbove: '0.50' });
    for (let nth = 0; nth < 11; nth++) await agent.pay('1.00');
    const [first, second] = [await as('approver'), await asAdmin()];
    await first.open('approvals');
    await first.button('Next').click();
    await first.sees('Page 2');
    await first.link('See the whole trace').click();
    await first.page.waitForURL(/trace/);
    const id = first.page.url().split('/').at(-1);
    await first.page.goBack();
    await first.sees('Page 2');
    await first.button('Reject').click();
    await first.fill({ 'Note (optional)': 'Half written' });

    await second.open(`approvals/${id}`);
    await second.loseReplyTo('/approve');
    await second.confirm('Approve');
    await second.hasFocusOn('You approved 1.00 EUR');
    await first.sees('has approved it meanwhile');
    await until(async () => (await first.page.locator('article').count()) === 10);
    expect(await first.field('Note (optional)').inputValue()).toBe('Half written');
    await first.button('Cancel').click();
    await until(() =>
      first.page.evaluate(() => document.activeElement.closest('main') && !document.querySelector('dialog')),
    );
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/revoke`);
  });

  it('cannot be cancelled while it is in flight, and keeps its note when it never arrived', async () => {
    const { mandate } = await outlay.newAgent();
    const admin = await asAdmin();
    await admin.open(`mandates/${mandate.id}`);
    const sent = new Promise((resolve) => void admin.page.route('**/pause', resolve, { times: 1 }));
    await admin.button('Pause').click();
    await admin.fill({ 'Note (optional)': 'Until Monday' });
    await admin.answer('Pause');
    const route = await sent;
    await admin.sees('Waiting for the answer');
    for (let presses = 0; presses < 2; presses++) await admin.page.keyboard.press('Escape');
    expect(await admin.button('Cancel').isDisabled()).toBe(true);
    await route.abort();
    await admin.sees('No answer came');
    expect(await admin.field('Note (optional)').inputValue()).toBe('Until Monday');
    await admin.answer('Pause');
    await admin.sees('You paused');
    await admin.button('Revoke').click();
    await admin.button('Cancel').click();
    await admin.hasFocusOn('Revoke');
  });

  it('adds one receiver, and still shows its secret, when the reply is lost', async () => {
    const admin = await asAdmin();
    await admin.open('notifications');
    await admin.fill({ Name: 'Desk', URL: 'http://127.0.0.1:1/desk' });
    await admin.button('Add the receiver').click();
    expect(await admin.errorAt(admin.field('URL'))).toMatch(/^This /);
    await admin.fill({ URL: `http://${suite.receiverHost}/desk` });
    await admin.loseReplyTo('/receivers');
    await admin.button('Add the receiver').click();
    await admin.sees('No answer came');
    await admin.button('Add the receiver').click();
    await admin.sees(/^whsec_/);
    expect((await outlay.admin.must('GET', '/v1/notifications/receivers')).items).toHaveLength(1);

    const request = {
      name: 'Other',
      url: `http://${suite.receiverHost}/a`,
      format: 'slack',
      idempotencyKey: 'k',
    };
    await outlay.admin.must('POST', '/v1/notifications/receivers', request);
    expect(
      (await outlay.admin.post('/v1/notifications/receivers', { ...request, url: `${request.url}b` })).status,
    ).toBe(409);
  });

  it('puts each error at its field, keeps what was typed over a template, and signs no hidden field', async () => {
    const admin = await asAdmin();
    await admin.open('issue');
    await admin.fill({ 'Mandate name': 'fields', 'Most per payment': '70000' });
    const account = row(admin, 'Payee 2').getByLabel('PayPal account');
    await account.fill('nobody');
    await admin.button('Issue the mandate').click();
    expect([await admin.errorAt(account), await admin.errorAt(admin.field('Most per payment'))]).toEqual([
      'This must be an e-mail address or a 13-character PayPal id.',
      'This must not be more than "Most in all".',
    ]);
    expect(await admin.violations()).toEqual([]);

    await admin.fill({ 'Most per payment': '70' });
    await admin.field('Start from a template').selectOption('shopping');
    await row(admin, 'Payee 2').getByLabel('Paid as').selectOption('refund');
    await admin.field('Any capture').check();
    await row(admin, 'Limit 1').getByRole('button', { name: 'Remove' }).click();
    await admin.page.getByLabel('may write a memo').check();
    await admin.button('Add a tier').click();
    await admin.fill({ Above: '50', People: '2', 'From the groups': 'treasury' });
    await admin.button('Issue the mandate').click();
    await admin.sees(
      'Above 50.00 EUR to one account within 24 hours without a person: 2 people from treasury',
    );
    const mandate = await outlay.admin.must('GET', '/v1/mandates/fields');
    expect(mandate).toMatchObject({ agent: 'office-buyer', maxPerPayment: '70', allowMemos: true });
    expect([mandate.payees[1], mandate.timeZone]).toEqual([
      { id: 'couriers', name: 'Example Couriers', rail: 'refund', anyCapture: true },
      undefined,
    ]);
  });

  it("amends one of a thousand payees on a short page, and does not undo a colleague's amendment", async () => {
    const { mandate } = await outlay.newAgent({ name: 'large', payees: suppliers(1_000) });
    const [admin, colleague] = [await asAdmin(), await as('admin')];
    await admin.open('issue/large');
    expect(await admin.page.evaluate(() => document.documentElement.scrollHeight)).toBeLessThan(2_500);
    await admin.page.getByLabel('Find among').fill('s777@');
    const account = row(admin, 'Payee 778').getByLabel('PayPal account');
    await account.fill('wrong');
    await admin.page.getByLabel('Find among').fill('');
    await admin.button('Review the changes').click();
    expect(await admin.errorAt(account)).toContain('e-mail address');
    await account.fill('new@example.com');
    await admin.button('Review the changes').click();
    await admin.sees('Payout: new@example.com');

    await colleague.open('issue/large');
    await colleague.fill({ 'Most in all': '90' });
    await colleague.button('Review the changes').click();
    await colleague.answer('Replace the terms');
    await colleague.sees('You amended');
    await admin.answer('Replace the terms');
    await admin.sees('Someone else has amended this mandate meanwhile');
    expect(await outlay.admin.must('GET', '/v1/mandates/large')).toMatchObject({
      maxTotal: '90',
      payees: mandate.payees,
    });
  });

  it('leaves a way in after a damaged link, and leads a role to a page of its own', async () => {
    const visitor = await visit('ol%E2%80%A6');
    await visitor.sees('The key in that link is damaged');
    await visitor.open('ledger');
    await visitor.fill({ Key: (await outlay.newAgent()).api.key });
    await visitor.button('Sign in').click();
    await visitor.sees('Ledger is not open to the role agent');
    await visitor.sees('Every proposal and what became of it');
    await visitor.open('mandates');
    await visitor.field('Status').selectOption('active');
    await visitor.page.locator('tbody a').click();
    await visitor.sees('Its decisions');
    await visitor.page.goBack();
    await visitor.sees('What each agent may spend');
    expect(await visitor.field('Status').inputValue()).toBe('active');
  });

  it('names who is still needed for each tier, and breaks no figure beside a long name', async () => {
    const approvals = [
      { above: '10', count: 2 },
      { above: '20', count: 1, groups: ['treasury'] },
    ];
    const payees = [{ ...suppliers(1)[0], name: 'W'.repeat(200) }];
    const agent = await outlay.newAgent({
      approvals,
      payees,
      maxPerPayment: '9999999',
      maxTotal: '99999999',
    });
    const { body: held } = await agent.pay('1234567.5');
    const approver = await as('approver', PHONE);
    await approver.open(`approvals/${held.id}`);
    await approver.sees('2 people, among them 1 person from treasury');
    await approver.confirm('Approve');
    await approver.sees('You have approved it.');
    for (const address of [`approvals/${held.id}`, 'mandates', 'decisions', `trace/${held.id}`]) {
      await approver.open(address);
      // What a mandate reserves includes the allowance for the fee.
      await approver.sees(address === 'mandates' ? '1,259,258.85 EUR' : '1,234,567.50 EUR');
      const layout = await approver.page.evaluate(() => ({
        lines: Math.max(
          ...[...document.querySelectorAll('.money')].map((figure) => figure.getClientRects().length),
        ),
        width: document.documentElement.scrollWidth,
      }));
      expect([address, layout]).toEqual([address, { lines: 1, width: PHONE.viewport.width }]);
    }
    await approver.sees('Waiting for 1 person from treasury');
  });

  it("suspends a payee that was never approved, and shows a task's key as revoked with its parent", async () => {
    const payee = { id: 'stolen', name: 'Stolen', rail: 'payout', account: 'stolen@example.com' };
    await outlay.admin.must('POST', '/v1/payees', { ...payee, groups: ['stopped'] });
    const admin = await asAdmin();
    await admin.open('payees/stolen');
    await admin.confirm('Suspend');
    await admin.sees('No mandate pays stolen@example.com');

    const agent = await outlay.newAgent();
    await agent.openTask();
    await outlay.admin.must('POST', `/v1/keys/${(await agent.api.must('GET', '/v1/me')).id}/revoke`);
    await admin.open('keys');
    await admin.sees('Revoked with its parent');
  });

  it('has one person ask for payees and another approve them, and a changed account only by itself', async () => {
    const [finance, approver] = [await as('finance'), await as('approver')];
    await outlay.admin.must('POST', '/v1/payees/import', {
      payees: suppliers(30).map((payee) => ({ ...payee, groups: ['suppliers'] })),
    });
    await finance.open('payees');
    await finance.button('Ask for a payee').click();
    await finance.fill(
      { Id: 's1', Name: 'Framer', 'PayPal account': 'framer@example.com', Groups: 'suppliers' },
      finance.dialog,
    );
    await finance.answer('Ask for it');
    expect(await finance.errorAt(finance.field('Id'))).toContain('Supplier 1 has this id');
    await finance.fill({ Id: 'frame/shop 100%' });
    await finance.answer('Ask for it');
    await finance.sees('Another person must approve it.');

    await approver.open('payees?status=pending');
    await approver.button('Select up to 500 requests').click();
    await approver.confirm('Approve 31 payees');
    await approver.sees('You approved 31 payees');
    await finance.page.reload();
    await finance.button('Ask for a change').click();
    await finance.fill({ 'PayPal account': 'elsewhere@example.com' });
    await finance.answer('Ask for it');
    await finance.sees('This request sends the money to another account');

    await approver.page.reload();
    await approver.sees('A new account waits');
    expect(await approver.page.getByRole('checkbox').count()).toBe(0);
    await approver.link('Framer').click();
    await approver.button('Approve').click();
    await approver.sees('Paid until now atframer@example.com');
    expect(await approver.violations()).toEqual([]);
    await approver.page.getByLabel('I have confirmed').check();
    await approver.loseReplyTo('/approve');
    await approver.answer('Approve');
    await approver.sees('It is paid at elsewhere@example.com.');
    await approver.confirm('Suspend');
    await approver.sees('Suspended by the-approver');
  });

  it("leaves agents' requests out of a bulk approval, and shows what a request resembles", async () => {
    const agent = await suppliedAgent(outlay);
    const [plain, twin] = [
      supplier('plain', [agent.name]),
      supplier('twin', [agent.name], { name: `Supplier ${agent.payeeId}, Inc.` }),
    ];
    await agent.api.must('POST', '/v1/payees', twin);
    await agent.approver.must('POST', '/v1/payees/twin/reject', { note: 'They never wrote' });
    for (const request of [plain, twin]) await agent.api.must('POST', '/v1/payees', request);
    await outlay.admin.must('POST', '/v1/payees', supplier('by-person', [agent.name]));
    const approver = await as('approver');
    await approver.open(`payees?group=${agent.name}`);
    await approver.button('Select up to 500 requests').click();
    await approver.sees('Approve 1 payee');
    await approver.field("Agents' requests too").check();
    await approver.button('Select up to 500 requests').click();
    await approver.sees('Approve 2 payees');
    await approver.link(twin.name).click();
    for (const text of ['They never wrote', 'The same id or name', 'will go on paying the old account'])
      await approver.sees(text);
    expect(await approver.violations()).toEqual([]);
  });

  it("sets a budget, shows its use, and does not replace a colleague's change unseen", async () => {
    const finance = await as('finance');
    await finance.open('budgets');
    await finance.button('Add a budget').click();
    await finance.fill({ Name: 'office', 'Most spent': '2.000,00' });
    await finance.answer('Save');
    await finance.sees('The budget office is set');
    const agent = await outlay.newAgent({ budgets: ['office'] });
    await agent.pay('8.00', {}, { wait: 30 });
    await finance.page.reload();
    await finance.button('Show the use by agent').click();
    await finance.sees(`${agent.mandate.agent}2,000.00 EUR a month18.16 EUR`);
    await finance.button('Change').click();
    await outlay.admin.must('POST', '/v1/budgets', {
      name: 'office',
      currency: 'EUR',
      limits: [{ period: 'week', maxAmount: '50' }],
    });
    await finance.answer('Save');
    await finance.sees('has changed it meanwhile, to 50.00 EUR a week');
    expect(await finance.violations()).toEqual([]);
  });

  it('expects one payment, accepts the rest in bulk, and explains once when the reply is lost', async () => {
    const debits = Array.from({ length: 12 }, (_, nth) => ({
      id: `STAFF0000000000${10 + nth}`,
      at: `2023-09-${10 + nth}T10:00:00Z`,
      gross: '-10.00',
      to: nth ? 'desk@hotel.example' : 'billing@hosting.example',
    }));
    await new Books(outlay).upload(activityFile(...debits), {
      from: '2023-09-01',
      to: '2023-09-30',
      complete: 'true',
    });
    const finance = await as('finance');
    await finance.open('expected');
    await finance.button('State an expected payment').click();
    await finance.fill({
      Name: 'Hosting',
      'Paid to': 'billing@hosting.example',
      'Most per payment': '10',
      'First day': '2023-01-01',
      'Last day': '2022-12-01',
      Reason: 'Contract 114',
    });
    await finance.answer('State it');
    expect(await finance.errorAt(finance.field('Last day'))).toBe('This must be later than "First day".');
    await finance.fill({ 'Last day': '2023-12-31' });
    await finance.answer('State it');
    await finance.sees('10.00 EUR in 1 payment');

    await finance.open('reconciliation?from=2023-09-01&to=2023-09-30');
    await finance.panel('Findings').getByRole('button', { name: 'Older' }).click();
    await finance.loseReplyTo('/explain');
    await until(async () => (await finance.button('Explain').count()) === 1);
    await finance.confirm('Explain', 'A deposit');
    await until(async () => (await finance.button('Explain').count()) === 10);
    await finance.button('Select all that can be accepted').click();
    await finance.button('Accept 10 findings').click();
    await finance.fill({ Category: 'travel', Reason: 'Trade fair' });
    await finance.answer('Accept');
    await finance.sees('You accepted 10 findings of 100.00 EUR');
    const { items } = await outlay.admin.must('GET', '/v1/reconciliation/findings?to=2023-09-30');
    expect(items.map(({ status, notes }) => `${status} ${notes.length}`).sort()).toEqual([
      ...Array(10).fill('accepted 1'),
      'explained 1',
    ]);
  });

  it("shows what a revoked key did, and that key's decisions", async () => {
    const agent = await outlay.newAgent({ approvalAbove: '1.00' });
    await agent.pay('17.25');
    await (await outlay.newAgent()).pay('18.25');
    const admin = await asAdmin();
    await admin.open(`keys?name=${agent.mandate.agent}`);
    await admin.confirm('Revoke');
    await admin.sees('1 held payment ended with it');
    await admin.sees('In its last day it proposed 1 payment');
    expect(await admin.violations()).toEqual([]);
    await admin.link('Show').click();
    await admin.sees('The key that proposed it was revoked.');
    expect(await admin.page.getByText('18.25').count()).toBe(0);
  });

  it('makes a key with roles and groups, and revokes it', async () => {
    const admin = await asAdmin();
    await admin.open('keys?name=Dana');
    await admin.fill({ Name: 'Dana', 'Groups (optional)': 'treasury' });
    for (const role of ['Approver', 'Finance']) await admin.field(role).check();
    await admin.button('Make the key').click();
    const dana = outlay.admin.withKey(await admin.page.locator('.secret').innerText());
    expect(await dana.must('GET', '/v1/me')).toMatchObject({
      roles: ['approver', 'finance'],
      groups: ['treasury'],
    });
    await admin.confirm('Revoke');
    await until(async () => (await dana.get('/v1/me')).status === 401);
  });
});
