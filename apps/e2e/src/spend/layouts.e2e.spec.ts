import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import iconv from 'iconv-lite';
import { invoiceXml } from '#documents/sample';
import { formatAmount, toCents } from '#money';
import { describeWith, findProgram, mustRun, sharedData, startOutlay, until } from '#testing';
import { suppliedAgent } from '../directory.fixture.js';
import { Books } from '../reconciliation.fixture.js';

const NAME = '=Müller; "Söhne" | 北';
const MAPPING = `paypal: 1210
paypalByCurrency: { USD: 1211 }
fees: 4970
refunds: 8700
suspense: 1590
sales: 8400
datev: { consultant: 4711, client: 42 }
rules:
  - { metadata: { costCode: 7 }, intent: purchase, account: 4930 }
  - { group: GROUP, account: 4980 }
  - { payee: customer, account: 9999 }
`;

function sums(pairs) {
  const cents = {};
  for (const [key, amount] of pairs) cents[key] = (cents[key] ?? 0n) + toCents(amount);
  return Object.fromEntries(Object.entries(cents).map(([key, sum]) => [key, formatAmount(sum, 'EUR')]));
}

describeWith({ hledger: findProgram('hledger'), python3: findProgram('python3') })('the books', () => {
  let outlay, period, journal, net, supplied, xml;

  const inFolder = (name) => join(outlay.folder, name);
  async function write(layout, name, ...more) {
    const args = [
      '--from',
      period.from,
      '--to',
      period.to,
      '--layout',
      layout,
      '--out',
      inFolder(name),
      ...more,
    ];
    return { ...(await outlay.run('reconcile', 'journal', ...args)), file: inFolder(name) };
  }
  const datevIn = (file) =>
    parse(iconv.decode(readFileSync(file), 'windows-1252'), {
      delimiter: ';',
      relaxColumnCount: true,
      recordDelimiter: '\r\n',
    });
  const postingsIn = async (file) =>
    parse(
      await mustRun('hledger', ['-f', file, 'print', '-O', 'csv'], {
        env: { ...process.env, LC_ALL: 'C.UTF-8' },
      }),
      { columns: true },
    );

  beforeAll(async () => {
    outlay = await startOutlay();
    const [books, from] = [new Books(outlay), new Date(Date.now() - 60_000).toISOString()];
    const sale = await outlay.simulator.must('POST', '/_sim/captures', { amount: '80.00', currency: 'EUR' });
    const pay = async (agent, amount, more) =>
      expect((await agent.pay(amount, more, { wait: 30 })).body).toMatchObject({ status: 'paid' });
    const payees = [
      { id: 'shop', name: NAME, rail: 'payout', account: 'shop@example.com' },
      { id: 'customer', name: 'A customer', rail: 'refund', captures: [sale.id] },
    ];
    const buyer = await outlay.newAgent({ payees });
    xml = invoiceXml({ number: 'RE 17/(a)', seller: NAME, total: '35.00', currency: 'EUR' });
    const document = await buyer.api.must('POST', '/v1/documents', Buffer.from(xml));
    await pay(buyer, '35.00', { metadata: { costCode: '7' }, evidence: [{ documentId: document.id }] });
    await pay(buyer, '10.00', { payee: 'customer', captureId: sale.id });
    await pay((supplied = await suppliedAgent(outlay)), '12.00');
    await pay(await outlay.newAgent({ currency: 'USD' }), '5.00');
    period = { from, to: new Date(Date.now() + 1).toISOString() };
    await until(async () => (await books.sync()) && (await books.report(period)).verdict === 'verified_zero');
    journal = (await outlay.admin.must('GET', `/v1/reconciliation/journal?${new URLSearchParams(period)}`))
      .items;
    net = sums(journal.map(({ currency, net }) => [currency, net]));
  });
  afterAll(() => outlay?.stop());

  it('agree with the spending report', async () => {
    const { items } = await outlay.admin.must('GET', `/v1/spend?${new URLSearchParams(period)}`);
    const ours = journal.filter(({ payment }) => payment);
    expect(sums(items.map(({ currency, amount }) => [currency, `-${amount}`]))).toEqual(
      sums(ours.map(({ currency, gross }) => [currency, gross])),
    );
    expect(sums(items.map(({ currency, fees }) => [currency, `-${fees}`]))).toEqual(
      sums(
        ours.filter(({ refundedCapture }) => !refundedCapture).map(({ currency, fee }) => [currency, fee]),
      ),
    );
  });

  it('are read by hledger with no mapping and no rules, and add up to the journal', async () => {
    const { file, stdout } = await write('hledger', 'books.journal');
    expect(stdout).toMatch(/4 of \d+ rows went to the suspense account.\nNo mapping is set/);
    const postings = await postingsIn(file);
    const of = (account) => postings.filter((each) => each.account === account);
    expect(sums(of('assets:paypal').map(({ commodity, amount }) => [commodity, amount]))).toEqual(net);
    expect(of('income:refunds')).toMatchObject([
      { amount: '10.00', description: 'A customer | Refund to customer' },
    ]);
    expect(of('suspense')).toContainEqual(expect.objectContaining({ amount: '35.00', code: 'RE 17/a' }));
  });

  it.each([
    ['xero', 'date, amount, payee, description, code\ndate-format %Y/%m/%d'],
    ['quickbooks', 'date, description, amount'],
  ])('are a statement for %s in one currency, which adds up', async (layout, fields) => {
    expect(await write(layout, 'all.csv')).toMatchObject({
      stderr: expect.stringMatching(/one currency.*EUR, USD/),
    });
    const { file } = await write(layout, `${layout}.csv`, '--currency', 'eur');
    writeFileSync(`${file}.rules`, `skip 1\nfields ${fields}\naccount1 bank\n`);
    const rows = (await postingsIn(file)).filter(({ account }) => account === 'bank');
    expect(sums(rows.map(({ amount }) => ['EUR', amount]))).toEqual({ EUR: net.EUR });
    expect(rows).toContainEqual(
      expect.objectContaining({
        amount: '-10.00',
        description: expect.stringMatching(/^Refund to customer/),
      }),
    );
    expect(
      parse(readFileSync(file), { bom: true })
        .flat()
        .filter((cell) => /^[=+@]/.test(cell)),
    ).toEqual([]);
  });

  it("are a DATEV batch by finance's mapping, with fees as rows of their own", async () => {
    writeFileSync(inFolder('accounts.yaml'), MAPPING.replace('GROUP', supplied.mandate.id));
    expect((await outlay.run('reconcile', 'accounts', inFolder('accounts.yaml'))).stdout).toContain(
      '# Version 1',
    );
    const { file, stdout } = await write('datev', 'EXTF_books.csv');
    expect(stdout).toMatch(/1 of \d+ rows went to the suspense account.\n$/);
    const [header, , ...rows] = datevIn(file);
    expect(header.slice(0, 4).concat(header.slice(10, 12))).toEqual([
      'EXTF',
      '700',
      '21',
      'Buchungsstapel',
      '4711',
      '42',
    ]);
    const signed = ([amount, side]) => `${side === 'H' ? '-' : ''}${amount.replace(',', '.')}`;
    expect(sums(rows.map((row) => [row[2], signed(row)]))).toEqual(net);
    expect(
      sums(rows.filter((row) => row[7] !== '4970').map((row) => [`${row[6]} ${row[7]}`, signed(row)])),
    ).toEqual({
      '1210 8400': '80.00',
      '1210 4930': '-35.00',
      '1210 8700': '-10.00',
      '1210 4980': '-12.00',
      '1211 1590': '-5.00',
    });
    const [, month, day] = journal[0].date.split('-');
    expect(rows.find(([amount]) => amount === '35,00').slice(9, 14)).toEqual([
      day + month,
      'RE17/a',
      '',
      '',
      'Payment: =Müller; "Söhne" | ?',
    ]);
    const twoYears = await outlay.admin.get(
      '/v1/reconciliation/journal?layout=datev&from=2025-12-31&to=2026-01-01',
    );
    expect(twoYears.body.detail).toContain('one financial year');
  });

  describeWith({ "DATEV's example": sharedData('datev') })('beside a public DATEV batch', () => {
    it('have the same fields in the same places', async () => {
      const ours = datevIn((await write('datev', 'EXTF_again.csv')).file);
      const theirs = datevIn(join(sharedData('datev'), 'EXTF_Buchungsstapel.csv'));
      expect([ours[0].length, ours[0].slice(0, 5), ours[1], ours[2].length]).toEqual([
        theirs[0].length,
        theirs[0].slice(0, 5),
        theirs[1],
        theirs[2].length,
      ]);
    });
  });

  it('come with their documents, named by row', async () => {
    const { file } = await write('datev', 'books.zip', '--documents');
    await mustRun('python3', ['-m', 'zipfile', '-e', file, inFolder('unpacked')]);
    const names = (await mustRun('python3', ['-m', 'zipfile', '-l', file])).match(/^(EXTF|documents)\S+/gm);
    const line = Number(/^documents\/(\d+)-/.exec(names[1])[1]);
    expect(names).toHaveLength(2);
    expect(datevIn(inFolder(`unpacked/${names[0]}`))[line - 1][0]).toBe('35,00');
    expect(readFileSync(inFolder(`unpacked/${names[1]}`), 'utf8')).toBe(xml);
  });
});
