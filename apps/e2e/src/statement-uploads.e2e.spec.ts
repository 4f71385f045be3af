import { request } from 'node:http';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describeIn, InProcessOutlay, queryOnce, TEST_POSTGRES, until } from '#testing';
import { activityFile, Books, sampleStatement } from './reconciliation.fixture.js';

describeIn('postgres')('an upload', () => {
  let outlay: InProcessOutlay;
  let books: Books;

  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
    books = new Books(outlay);
  });
  afterAll(() => outlay?.stop());

  const count = async (rows: string): Promise<number> =>
    Number(
      (await queryOnce<{ count: string }>(outlay.database.url, `SELECT count(*) FROM ${rows}`))[0].count,
    );
  const saleIn = (month: string): string =>
    activityFile({ id: `SALE${month.replace('-', '')}0000000`, at: `${month}-10T10:00:00Z`, gross: '5.00' });
  const days = (month: string, first: string, last: string) => ({
    from: `${month}-${first}`,
    to: `${month}-${last}`,
    complete: 'true',
  });

  it('stops when its caller leaves, and leaves nothing', async () => {
    const [header, row] = saleIn('2024-01').split('\r\n');
    const sending = request(`${outlay.access.url}/v1/statements?dateOrder=dmy`, {
      method: 'POST',
      headers: { authorization: `Bearer ${outlay.access.adminKey}` },
    });
    const rows = gzipSync(`${row}\n`.repeat(10_000));
    sending
      .on('error', () => undefined)
      .end(Buffer.concat([gzipSync(`${header}\n`), ...Array(50).fill(rows)]));
    await until(async () => (await count('reconciliation.book_rows WHERE load_id <> 0')) > 0);
    sending.destroy();
    await until(async () => (await count('reconciliation.loads')) === 0);
    expect(await count('reconciliation.book_rows WHERE load_id <> 0')).toBe(0);
    expect((await outlay.admin.must('GET', '/v1/statements')).items).toEqual([]);
  });

  it('shows all that left, in a preview as in an import', async () => {
    const file = sampleStatement('pt-statement');
    const parts = [
      { kind: 'payment', count: 1, amount: '70.00' },
      { kind: 'withdrawal', count: 1, amount: '900.00' },
    ];
    const sums = {
      payments: [{ currency: 'BRL', count: 1, amount: '70.00' }],
      paidOut: [{ currency: 'BRL', amount: '970.00', parts }],
    };
    expect((await outlay.admin.post('/v1/statements/preview', file)).body).toMatchObject(sums);
    expect((await books.upload(file)).body).toMatchObject(sums);
    writeFileSync(join(outlay.folder, 'may.csv'), file);
    expect((await outlay.run('reconcile', 'import', join(outlay.folder, 'may.csv'))).stdout).toContain(
      '970.00 BRL (70.00 BRL in 1 payment, 900.00 BRL in 1 withdrawal)',
    );
  });

  it.each([
    ['a first row that is pending', ['01-30,Pending,50.00,60.00'], 'unchecked', '0.00'],
    [
      'a sale that completed in neither',
      ['01-10,Completed,10.00,10.00', '01-30,Pending,50.00,10.00'],
      'differs',
      '-50.00',
    ],
  ])('of two downloads with %s gives no journal that agrees', async (_name, january, result, difference) => {
    const ids = [];
    for (const [from, to, rows] of [
      ['2022-01-01', '2022-01-31', january],
      ['2022-02-01', '2022-02-28', ['02-20,Completed,1.00,61.00']],
    ]) {
      const lines = rows.map((row) => `2022-${row},10:00:00,UTC,Payment,EUR,SALE${row.slice(0, 5)}`);
      const header = 'Date,Status,Gross,Balance,Time,TimeZone,Type,Currency,Transaction ID';
      ids.push((await books.upload([header, ...lines].join('\n'), { from, to, complete: 'true' })).body.id);
    }
    const { summary, balance } = await outlay.admin.must(
      'GET',
      '/v1/reconciliation/journal?from=2022-01-01&to=2022-02-28&view=summary',
    );
    for (const id of ids) await books.withdraw(id);
    expect([summary.gaps, balance.result, balance.checks.at(-1).difference]).toEqual([0, result, difference]);
  });

  it('asks before a file loses coverage, and names the close that rests on it', async () => {
    const [file, march] = [saleIn('2024-03'), { from: '2024-03-01', to: '2024-03-31' }];
    await books.upload(file, days('2024-03', '05', '20'));
    expect((await books.upload(file, days('2024-03', '01', '31'))).status).toBe(200);
    const close = await outlay.admin.must('POST', '/v1/reconciliation/closes', march);
    expect((await books.upload(file, days('2024-03', '01', '15'))).body).toMatchObject({
      status: 409,
      type: 'urn:outlay:problem:coverage-would-be-lost',
      detail: expect.stringMatching(
        `lose 2024-03-16T00:00:00.000Z up to 2024-04-01T00:00:00.000Z.+${close.id}.+replace=true`,
      ),
    });
    expect((await books.upload(file, { dateOrder: 'dmy' })).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('cover nothing'),
    });
    expect(await books.report(march)).toMatchObject({ verdict: 'verified_zero', closes: [{ stands: true }] });
    expect(await count('reconciliation.loads WHERE import_id IS NULL')).toBe(0);

    const path = join(outlay.folder, 'march.csv');
    writeFileSync(path, file);
    const again = ['reconcile', 'import', path, '--from', '2024-03-01', '--to', '2024-03-15', '--complete'];
    expect(await outlay.run(...again)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(`${close.id}.+give --replace`),
    });
    expect((await outlay.run(...again, '--replace')).status).toBe(0);
    expect(await books.report(march)).toMatchObject({ verdict: 'not_verified', closes: [{ stands: false }] });
  });
});
