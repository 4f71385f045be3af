import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { formatAmount, toCents } from '#money';
import { describeWith, startOutlay, until, type Outlay } from '#testing';
import { appAt } from './paypal.fixture.js';
import { activityFile, Books } from './reconciliation.fixture.js';

const isInstalled = (program: string): boolean => spawnSync(program, ['--version']).status === 0;
const OPENING_BALANCE = toCents('1000000000');

const RULES = `skip 1
fields date, gross, fee, net, unit, description
account1 assets:paypal
amount1 %net %unit
account2 expenses:fees
amount2 -%fee %unit
account3 expenses:unsorted
amount3 -%gross %unit
`;

function sums(rows, amount: string, currency = 'currency') {
  const cents = {};
  for (const row of rows)
    cents[row[currency]] = (cents[row[currency]] ?? 0n) + toCents(row[amount].replaceAll(',', ''));
  return Object.fromEntries(Object.entries(cents).map(([code, sum]) => [code, formatAmount(sum, code)]));
}

describeWith({ hledger: isInstalled('hledger'), LibreOffice: isInstalled('soffice') })('the journal', () => {
  let outlay: Outlay;
  let books: Books;
  let period: { from: string; to: string };
  let paid, refund, failed, balanceChanges;

  const sim = (path: string, body: object) => outlay.simulator.must('POST', `/_sim/${path}`, body);
  const journal = (query = period) =>
    outlay.admin.get(`/v1/reconciliation/journal?${new URLSearchParams(query)}`);
  async function write(command: string, name: string): Promise<string> {
    const file = join(outlay.folder, name);
    const ran = await outlay.run(
      'reconcile',
      command,
      '--from',
      period.from,
      '--to',
      period.to,
      '--out',
      file,
    );
    expect(ran).toMatchObject({ status: 0, stderr: '' });
    return file;
  }

  async function readBalanceChanges() {
    const { balances } = await (
      await appAt(outlay, 'simulator-reader')
    ).must('GET', '/v1/reporting/balances');
    const changes = balances.map(({ currency, total_balance }) => [
      currency,
      toCents(total_balance.value) - OPENING_BALANCE,
    ]);
    return Object.fromEntries(
      changes.filter(([, cents]) => cents !== 0n).map(([code, cents]) => [code, formatAmount(cents, code)]),
    );
  }

  beforeAll(async () => {
    outlay = await startOutlay({ settings: { OUTLAY_ACCOUNTING_TIME_ZONE: 'Asia/Tokyo' } });
    books = new Books(outlay);
    const from = new Date(Date.now() - 3_600_000).toISOString();
    const sale = await sim('captures', { amount: '80.00', currency: 'EUR' });
    const buyer = await outlay.newAgent({ approvalAbove: '30.00' });
    const support = await outlay.newAgent({
      payees: [{ id: 'customer', name: 'A customer', rail: 'refund', captures: [sale.id] }],
    });
    const yen = await outlay.newAgent({ currency: 'JPY', maxPerPayment: '9000', maxTotal: '9000' });
    const pay = async (agent, ...proposal) => (await agent.pay(proposal[0], proposal[1], { wait: 30 })).body;

    paid = await pay(buyer, '35.00', {
      invoice: '=1+1',
      metadata: { costCode: '4711', 'Cost centre': '@SUM(A1)' },
    });
    await (await outlay.keyFor('approver', 'approver-desk')).must('POST', `/v1/payments/${paid.id}/approve`);
    await buyer.api.must('GET', `/v1/payments/${paid.id}?wait=30`);
    refund = await pay(support, '10.00', { captureId: sale.id, metadata: { ticket: 'T-9' } });
    await pay(yen, '1500');
    await sim('faults', { fault: 'decline' });
    failed = await pay(buyer, '5.00');
    await sim('faults', { fault: 'unclaimed' });
    const returned = (await buyer.pay('7.00')).body;
    const itemId = await until(
      async () => (await buyer.api.must('GET', `/v1/payments/${returned.id}`)).paypalIds.payoutItemId,
    );
    await sim(`transfers/${itemId}/settle`, { status: 'RETURNED' });
    await until(
      async () => (await buyer.api.must('GET', `/v1/payments/${returned.id}`)).status === 'returned',
    );

    for (const [code, amount, currency = 'EUR'] of [
      ['T0400', '-500.00'],
      ['T0106', '-16.00'],
      ['T2103', '-40.00'],
      ['T0200', '-100.00'],
      ['T0200', '108.30', 'USD'],
    ])
      await sim('rows', { code, amount, currency });
    const subscription = {
      counterparty: 'stranger@example.com',
      currency: 'EUR',
      maxPerPayment: '12.00',
      reason: 'Hosting',
    };
    await outlay.admin.must('POST', '/v1/expected-payments', {
      name: 'Hosting',
      validFrom: from,
      validUntil: '2100-01-01',
      ...subscription,
    });
    await books.payAround();
    const sweep = {
      name: 'Sweep',
      kind: 'withdrawal',
      currency: 'EUR',
      maxPerPayment: '500.00',
      reason: 'To our bank',
    };
    await outlay.admin.must('POST', '/v1/expected-payments', {
      ...sweep,
      validFrom: from,
      validUntil: '2100-01-01',
    });
    period = { from, to: new Date(Date.now() + 1).toISOString() };
    await until(async () => (await books.sync()) && (await books.report(period)).verdict === 'accounted_for');
    balanceChanges = await readBalanceChanges();
  }, 120_000);
  afterAll(() => outlay?.stop());

  it('has each movement once, with what the books need, and no failed payment', async () => {
    const { body, headers } = await journal();
    expect(headers).toMatchObject({
      'outlay-verdict': 'accounted_for',
      'outlay-gaps': '0',
      'outlay-unknown-fees': '0',
      'outlay-file-only-rows': '0',
      'outlay-balance': 'agrees',
    });
    expect(body.timeZone).toBe('Asia/Tokyo');
    expect(sums(body.items, 'net')).toEqual(balanceChanges);
    const rowsOf = ({ id }) => body.items.filter(({ payment }) => payment === id);
    expect(rowsOf(paid)).toMatchObject([
      {
        ...{
          gross: '-35.00',
          fee: '-0.70',
          net: '-35.70',
          counterparty: 'The Corner Bookshop',
          accountedFor: 'decision',
          payeeId: 'bookshop',
          account: expect.stringContaining('@'),
        },
        ...{
          invoice: '=1+1',
          audience: 'office',
          intent: 'purchase',
          approvers: 'approver-desk',
          mandate: paid.mandateId,
        },
        ...{ 'metadata.costCode': '4711', 'metadata.ticket': null, time: expect.stringMatching(/\+09:00$/) },
      },
    ]);
    expect(rowsOf(refund)).toMatchObject([{ refundedCapture: refund.captureId, 'metadata.ticket': 'T-9' }]);
    expect([failed.status, rowsOf(failed)]).toEqual(['failed', []]);
    expect(body.items).toContainEqual(
      expect.objectContaining({ accountedFor: 'expected', category: 'Hosting', gross: '-12.00' }),
    );
    expect((await books.report(period)).counts).toMatchObject({
      payments: 5,
      failed: 2,
      unsettled: 0,
      missing: 0,
    });
  });

  it("gives PayPal's balances in hledger, unedited", async () => {
    const file = await write('journal', 'journal.csv');
    writeFileSync(`${file}.rules`, RULES);
    const ran = spawnSync(
      'hledger',
      ['-f', file, 'balance', 'assets:paypal', '-N', '-O', 'csv', '--layout=bare'],
      {
        encoding: 'utf8',
        env: { ...process.env, LC_ALL: 'C.UTF-8' },
      },
    );
    expect(ran.stderr).toBe('');
    expect(sums(parse(ran.stdout, { columns: true }), 'balance', 'commodity')).toEqual(balanceChanges);
  });

  it('opens in LibreOffice with the same totals, as the report does, and text stays text', async () => {
    const files = [
      await write('journal', 'journal.xlsx'),
      await write('report', 'report.xlsx'),
      await write('journal', 'plain.csv'),
    ];
    const profile = `-env:UserInstallation=${pathToFileURL(join(outlay.folder, 'office'))}`;
    // Every sheet, in UTF-8, with its cells as they are shown.
    const filter = 'csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true,false,false,-1';
    spawnSync('soffice', [
      profile,
      '--headless',
      '--convert-to',
      filter,
      '--outdir',
      join(outlay.folder, 'shown'),
      ...files,
    ]);
    const shown = (name: string) =>
      parse(readFileSync(join(outlay.folder, 'shown', `${name}.csv`)), { columns: true, bom: true });

    const rows = shown('journal-Journal');
    expect(sums(rows, 'net')).toEqual(balanceChanges);
    expect(rows.find(({ currency }) => currency === 'JPY').gross).toBe('-1,500');
    expect(rows.find(({ payment }) => payment === paid.id)).toMatchObject({
      invoice: '=1+1',
      'metadata.Cost centre': '@SUM(A1)',
    });
    expect(shown('plain-plain').find(({ payment }) => payment === paid.id).invoice).toBe("'=1+1");
    const totals = shown('report-Totals').filter(({ By }) => By === 'all');
    expect(totals.map(({ Amount, Currency }) => `${Amount} ${Currency}`)).toEqual(['45.00 EUR', '1,500 JPY']);
    const by = (wanted) =>
      shown('report-Totals').filter(({ By, Currency }) => By === wanted && Currency === 'EUR');
    expect(by('without a decision')).toMatchObject([{ Payments: '1', Amount: '12.00' }]);
    expect(by('other outflow')).toMatchObject([{ Name: 'withdrawal', Amount: '500.00' }]);
  });

  it('counts a row once that search and two files show, and warns of a period with gaps', async () => {
    const { paypalId: id, time } = (await journal()).body.items.find(
      ({ category }) => category === 'Hosting',
    );
    const at = new Date(time).toISOString();
    for (const name of ['A host', 'The host'])
      await books.upload(activityFile({ id, at, gross: '-12.00', name }), { dateOrder: 'dmy' });
    expect(sums((await journal()).body.items, 'net')).toEqual(balanceChanges);
    expect(await outlay.run('reconcile', 'journal', '--month', '2020-01')).toMatchObject({
      status: 4,
      stdout: expect.stringMatching(/^\uFEFF"date","gross".*\r\n$/),
      stderr: expect.stringContaining('do not cover'),
    });
  });

  it('warns of a row that only a file shows where search covers, until the file is withdrawn', async () => {
    const at = new Date(Date.parse(period.from) + 60_000).toISOString();
    const { body } = await books.upload(activityFile({ id: 'OTHERACCOUNT00001', at, gross: '300.00' }));
    const run = () => outlay.run('reconcile', 'journal', '--from', period.from, '--to', period.to);
    expect(await run()).toMatchObject({
      status: 4,
      stderr: expect.stringMatching(/PayPal's balance, by 300.00 EUR[^]*Only a statement shows 1 of/),
    });
    await books.withdraw(body.id);
    expect(await run()).toMatchObject({ status: 0, stderr: '' });
  });

  it.each([
    [{ costCode: 4711 }, 'metadata.costCode'],
    [{ costCode: 'x'.repeat(201) }, 'metadata.costCode'],
    [JSON.parse('{"__proto__": "x"}'), 'metadata'],
    [Object.fromEntries(Array.from({ length: 17 }, (_, index) => [`key${index}`, ''])), 'metadata'],
  ])('refuses the metadata %j', async (metadata, field) => {
    expect((await (await outlay.newAgent()).pay('1.00', { metadata })).body.errors).toMatchObject([
      { field },
    ]);
  });
});
