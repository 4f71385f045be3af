import {
  Agent,
  CHROMIUM,
  describeWith,
  editLedgerRecords,
  playOfficeDay,
  QUICKEST_MODE,
  until,
  type OfficeDay,
  type Outlay,
} from '#testing';
import { ConsoleSuite, PHONE, STATEMENT } from './console.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';

describeWith({ Chromium: CHROMIUM })('the console', () => {
  const suite = new ConsoleSuite();
  const { visit, asAdmin, as } = suite;
  let outlay: Outlay, day: OfficeDay;

  beforeAll(async () => {
    outlay = suite.outlay;
    day = await playOfficeDay(outlay);
  });

  it("issues a mandate, approves a held payment on a phone, and traces it from PayPal's reference", async () => {
    const admin = await asAdmin();
    expect(admin.page.url()).not.toContain(outlay.access.adminKey);
    await admin.open('mandates');
    await admin.page.getByRole('link', { name: 'Issue a mandate' }).click();
    await admin.fill({ 'Mandate name': 'stationery', Agent: 'stationer' });
    await admin.field('A person approves above').fill('1,250');
    await admin.button('Issue the mandate').click();
    expect(
      await admin.field('A person approves above').evaluate((input) => input.validationMessage),
    ).toContain('two ways');
    await admin.field('A person approves above').fill('6,40');
    await admin.button('Issue the mandate').click();
    await admin.sees('Above 6.40 EUR');
    await admin.confirm('Make a key');

    const api = outlay.admin.withKey(await admin.page.locator('.secret').innerText());
    const [mandate] = (await api.must('GET', '/v1/mandates')).items;
    const evidence = [{ source: 'inbox', text: 'Example Print Works: 6.41 EUR' }];
    const { body: held } = await new Agent(api, mandate).pay('6.41', {
      audience: 'operations',
      intent: 'invoice',
      evidence,
    });
    expect(held.verdict).toBe('HOLD');

    const approver = await as('approver', PHONE);
    await approver.open(`approvals/${held.id}`);
    await approver.sees('billing@print.example.com');
    await approver.confirm('Approve', 'Matches the order.');
    await approver.sees('You approved 6.41 EUR');
    const transfer = await until(async () =>
      (await outlay.transfersTo('billing@print.example.com')).find(({ amount }) => amount === '6.41'),
    );

    await admin.search(transfer.id);
    for (const text of [
      'the-approver approved it. The money moved.',
      'at most 6.40 EUR alone',
      'Matches the order.',
      'Records proven',
      held.id,
    ])
      await admin.sees(text);
    await admin.search(mandate.id);
    await admin.sees('Spent 6.41');
  });

  it('uploads a statement, explains its finding, downloads the report and closes the period', async () => {
    const finance = await as('finance');
    await finance.open('reconciliation?from=2024-03-01&to=2024-03-31');
    await finance.sees('Not verified');
    await finance.sees('Not known');

    await finance.chooseFile('march.csv', STATEMENT);
    await finance.sees('Line 3');
    await finance.button('Upload').click();
    await finance.sees('march.csv: Read in part');
    await finance.confirm('Explain', 'A deposit, paid by hand.');
    await finance.sees('No open findings');

    expect((await finance.download('CSV report')).toString()).toMatch(
      /7AB12345CD678901E.*A deposit, paid by hand/,
    );
    expect((await finance.download('Excel report')).toString('latin1', 0, 2)).toBe('PK');
    await finance.button('Close this period').click();
    const dialog = finance.page.getByRole('dialog');
    await dialog.getByRole('button', { name: 'Close this period' }).click();
    expect((await outlay.admin.must('GET', '/v1/reconciliation/closes')).items).toEqual([]);
    await dialog.getByLabel("Close it although PayPal's records leave 1 gap in it").check();
    await dialog.getByLabel('Close it although nobody accounts for 1 payment without a decision').check();
    await dialog.getByRole('button', { name: 'Close this period' }).click();
    await finance.sees('Still stands');
    expect(JSON.parse(await finance.download('JSON'))).toMatchObject({
      verdict: 'discrepancies',
      outOfRegister: [{ amount: '75.00' }],
    });
  });

  it('closes only the verdict that was shown, and shows a close that no longer stands', async () => {
    const [finance, books] = [await as('finance'), new Books(outlay)];
    const may = { from: '2024-05-01', to: '2024-05-31', complete: 'true' };
    const sale = activityFile({ id: 'MAYSALE0000000001', at: '2024-05-20T10:00:00Z', gross: '5.00' });
    const { id } = (await books.upload(sale, may)).body;
    const dialog = finance.page.getByRole('dialog');
    async function closeMay(meanwhile) {
      await finance.open('overview');
      await finance.open('reconciliation?from=2024-05-01&to=2024-05-31');
      await finance.button('Close this period').click();
      await finance.page.getByText('Verifying the ledger').waitFor({ state: 'hidden' });
      await dialog.getByLabel(/no close covers 1 Apr 2024.* up to 1 May 2024/).check();
      await meanwhile?.();
      await dialog.getByRole('button', { name: 'Close this period' }).click();
    }

    await closeMay(() => books.withdraw(id));
    await finance.sees('The verdict is "not verified", not "verified zero", so nothing was closed');
    await books.upload(sale, may);
    await closeMay();
    await finance.sees(/No close covers 1 Apr 2024/);

    await books.withdraw(id);
    await finance.page.reload();
    await finance.sees('No longer stands');
    await finance.sees('Close this period again');
    expect(await finance.violations()).toEqual([]);
  });

  it('adds a receiver, shows its secret and sends it a test', async () => {
    const admin = await asAdmin();
    await admin.open('notifications');
    await admin.field('Name').fill('Desk');
    await admin.field('URL').fill(`http://${suite.receiverHost}/desk`);
    await admin.button('Add the receiver').click();
    await admin.sees(/^whsec_/);
    await admin.button('Send a test').click();
    await admin.sees(/^Delivered$/);
  });

  it('has no serious violation on any page, fits a tablet and a phone, and asks for no list without a limit', async () => {
    const admin = await visit();
    expect(await admin.violations()).toEqual([]);
    await admin.field('Key').fill(outlay.access.adminKey);
    await admin.button('Sign in').click();
    await admin.button('Sign out').waitFor();
    const details = [
      `trace/${day.paid.id}`,
      `trace/${day.refused.id}`,
      `mandates/${day.buyer.mandate.id}`,
      'issue',
      `issue/${day.buyer.mandate.id}`,
      'ledger/1',
    ];
    const sections = await admin.page
      .locator('nav a')
      .evaluateAll((links) => links.map(({ hash }) => hash.slice(2)));
    expect(sections).toHaveLength(13);
    for (const address of [...details, ...sections]) {
      await admin.page.setViewportSize({ width: 1280, height: 720 });
      await admin.open(address);
      expect([
        address,
        await admin.page.getByRole('alert').allInnerTexts(),
        await admin.violations(),
      ]).toEqual([address, [], []]);
      for (const width of [820, PHONE.viewport.width]) {
        await admin.page.setViewportSize({ width, height: 740 });
        expect([address, await admin.page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([
          address,
          width,
        ]);
      }
    }
    const lists = admin.requests.filter(({ pathname }) =>
      /\/(payments|mandates|findings|statements|closes|deliveries|payees|budgets|keys|expected-payments)$/.test(
        pathname,
      ),
    );
    expect(new Set(lists.map(({ pathname }) => pathname)).size).toBe(10);
    expect(lists.filter(({ searchParams }) => !searchParams.has('limit'))).toEqual([]);
  }, 180_000);

  it("shows an agent's hostile text as text, under a policy that refuses markup", async () => {
    const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
    const agent = await outlay.newAgent({ approvalAbove: '1.00' });
    const text = {
      reasoning: `${markup}\u202e${'\n'.repeat(200)}hidden`,
      evidence: [{ source: 'javascript:void 0', text: markup }],
    };
    const { body: held } = await agent.pay('2.00', text);
    const { body: refused } = await agent.pay('2.00', { ...text, payee: markup });
    const admin = await asAdmin();
    for (const address of ['decisions', `approvals/${held.id}`, `trace/${refused.id}`]) {
      await admin.open(address);
      await admin.sees(markup);
      expect(await admin.page.locator('main :is(img, script, a[href^="javascript"])').count()).toBe(0);
    }
    await admin.sees('[U+202E] [199 blank lines] hidden');
    await expect(admin.page.evaluate(() => (document.body.innerHTML = '<b>bold</b>'))).rejects.toThrow(
      'TrustedHTML',
    );
    admin.mishaps.splice(0, Infinity, ...admin.mishaps.filter((mishap) => !mishap.includes('TrustedHTML')));
  });

  const PEOPLE = 'Overview,Approvals,Decisions,Mandates,Payees,Budgets';
  const BOOKS = 'Reconciliation,Expected payments,Journal,Ledger';
  it.each([
    [
      'admin',
      `${PEOPLE},Try it,${BOOKS},Notifications,Keys`,
      ['Freeze all spending', 'Approve', 'Revoke', 'Upload', 'Add the receiver'],
    ],
    ['approver', `${PEOPLE},Try it,${BOOKS}`, ['Approve']],
    ['finance', `${PEOPLE},${BOOKS}`, ['Freeze all spending', 'Upload']],
    ['auditor', `${PEOPLE},${BOOKS},Notifications,Keys`, []],
    ['agent', 'Decisions,Mandates,Payees,Try it', []],
  ])('shows the %s only what it may use', async (role, menu, allowed) => {
    const visitor = await (role === 'agent' ? visit(day.buyer.api.key) : as(role));
    expect((await visitor.page.locator('nav a').allInnerTexts()).join()).toBe(menu);
    const offered = [];
    for (const [address, button] of [
      ['overview', 'Freeze all spending'],
      [`approvals/${day.held.id}`, 'Approve'],
      [`mandates/${day.buyer.mandate.id}`, 'Revoke'],
      ['reconciliation', 'Upload'],
      ['notifications', 'Add the receiver'],
    ]) {
      await visitor.open(address);
      if (await visitor.button(button).isVisible()) offered.push(button);
      expect(await visitor.page.getByRole('alert').allInnerTexts()).toEqual([]);
    }
    expect(offered).toEqual(allowed);
  });

  it('works by keyboard alone, from signing in to a rejection and a dry run', async () => {
    const visitor = await visit();
    const { page } = visitor;
    const press = async (target) => {
      await visitor.tabTo(target);
      await page.keyboard.press('Enter');
    };
    await page.keyboard.type(`${(await outlay.keyFor('approver')).key}\n`);
    await press(page.getByRole('link', { name: /Held for approval/ }));
    const reject = page
      .getByRole('article')
      .filter({ hasText: 'PW-2044' })
      .getByRole('button', { name: 'Reject' });
    await press(reject);
    expect(await visitor.violations()).toEqual([]);
    await page.keyboard.press('Escape');
    await visitor.hasFocusOn('Reject');
    await page.getByRole('dialog', { includeHidden: true }).waitFor({ state: 'detached' });
    await page.keyboard.press('Enter');
    await press(page.getByRole('dialog').getByRole('button', { name: 'Reject' }));
    await visitor.hasFocusOn('You rejected 1,840.00');

    await visitor.open(`try/${day.buyer.mandate.id}`);
    await visitor.tabTo(visitor.field('Amount'));
    await page.keyboard.type('2.500,01\n');
    expect(await page.getByRole('listitem').filter({ hasText: 'Stopped here' }).innerText()).toMatch(
      /^Amount[^]+2,500\.01/,
    );
  });

  it('does not blame the approver for a payment that a revoked mandate stopped', async () => {
    const agent = await outlay.newAgent({ approvalAbove: '1.00' });
    const { body: held } = await agent.pay('3.00');
    const admin = await asAdmin();
    await admin.open(`mandates/${agent.mandate.id}`);
    await admin.confirm('Revoke');
    await admin.open(`trace/${held.id}`);
    await admin.sees('It ended because the mandate no longer allowed it');
  });

  it('pages through live decisions, and says when it is cut off or its key is revoked', async () => {
    const agent = await outlay.newAgent();
    const { id, key } = await outlay.admin.must('POST', '/v1/keys', { name: 'leaver', role: 'auditor' });
    const auditor = await visit(key);
    await auditor.open(`decisions?agent=${agent.mandate.agent}`);
    await auditor.sees('No decision matches these filters');
    await Promise.all(Array.from({ length: 27 }, () => agent.pay('99.00')));
    await auditor.button('Older').click();
    await until(async () => (await auditor.page.locator('tbody tr').count()) === 2);

    await auditor.page.context().setOffline(true);
    await auditor.sees('This may be out of date');
    await auditor.page.context().setOffline(false);
    await outlay.admin.must('POST', `/v1/keys/${id}/revoke`);
    await auditor.sees('The key was refused');
  });

  describeWith({ Postgres: QUICKEST_MODE === 'postgres' })('when history was altered', () => {
    it('fails the proof and names the record', async () => {
      await until(() => outlay.admin.must('GET', `/v1/trace/${day.refused.id}`));
      const [idx] = await editLedgerRecords(outlay.sql.bind(outlay), (record) =>
        record.includes(day.refused.id) ? record.replaceAll('940.00', '9.40') : record,
      );
      const auditor = await as('auditor');
      await auditor.open(`trace/${day.refused.id}`);
      await auditor.sees('Proof fails');
      await auditor.open('ledger');
      await auditor.button('Verify now').click();
      await auditor.sees(`Record ${idx}`);
      expect(await auditor.violations()).toEqual([]);
      await auditor.link(`Record ${idx}`).click();
      await auditor.sees('"amount": "9.40"');
      await auditor.link(day.refused.id).click();
      await auditor.sees('Proof fails');
    });
  });
});
