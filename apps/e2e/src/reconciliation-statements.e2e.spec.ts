import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { RECONCILIATION_LIMITS } from '#contracts';
import { removeFolder, runOutlay, scratchFolder, startOutlay, until, type Outlay } from '#testing';
import { activityFile, Books, lastHour, settlementFile } from './reconciliation.fixture.js';

const folder = scratchFolder('statements');
const uploads = join(folder, 'uploads');
let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  mkdirSync(uploads);
  outlay = await startOutlay({ asProcesses: true, settings: { TMPDIR: uploads } });
  books = new Books(outlay);
});
afterAll(async () => {
  await outlay?.stop();
  removeFolder(folder);
});

/** Each test has a month of its own. */
const month = (name: string) => ({ from: `${name}-01`, to: `${name}-28` });
const whole = (name: string) => ({ ...month(name), complete: 'true' });
const row = (id: string, name: string, gross: string, more = {}) => ({
  id: id.padEnd(17, '0'),
  at: `${name}-20T10:00:00Z`,
  gross,
  ...more,
});

describe('importing', () => {
  it('covers a period only once someone declares the file complete, and counts it once', async () => {
    const file = activityFile(
      row('SALE', '2025-01', '50.00'),
      row('FEE', '2025-01', '-20.00', { type: 'Chargeback Fee' }),
    );
    const first = await books.upload(file, { name: 'january.csv' });
    expect(first).toMatchObject({
      status: 201,
      body: { rows: 2, payments: [], coverage: null, name: 'january.csv' },
    });
    expect((await books.report(month('2025-01'))).verdict).toBe('not_verified');
    const again = await Promise.all([1, 2].map(() => books.upload(file, whole('2025-01'))));
    for (const answer of [...again, await books.upload(file)])
      expect(answer).toMatchObject({
        status: 200,
        body: { id: first.body.id, coverage: { to: '2025-01-29T00:00:00.000Z' } },
      });
    expect(await books.report(month('2025-01'))).toMatchObject({
      verdict: 'verified_zero',
      basis: expect.stringContaining('declared complete'),
      coverage: [{ source: 'statement', statementId: first.body.id }],
      movements: [
        { kind: 'fee', amount: '-20.00' },
        { kind: 'payment', amount: '50.00' },
      ],
    });
  });

  it('counts a payment once across overlapping files, and closes its finding when the last is withdrawn', async () => {
    const debit = row('DEBIT', '2025-02', '-75.00', { name: 'A stranger' });
    const one = (await books.upload(activityFile(debit), whole('2025-02'))).body;
    const other = (await books.upload(activityFile(debit, row('MORE', '2025-02', '1.00')))).body;
    const listed = [
      { reference: debit.id, amount: '75.00', counterparty: 'A stranger', sources: ['statement'] },
    ];
    expect((await books.report(month('2025-02'))).outOfRegister).toMatchObject(listed);
    expect(await books.withdraw(one.id)).toMatchObject({ status: 'withdrawn', coverage: null });
    expect(await books.report(month('2025-02'))).toMatchObject({ outOfRegister: listed, coverage: [] });
    await books.withdraw(other.id);
    expect(await books.report(month('2025-02'))).toMatchObject({
      verdict: 'not_verified',
      outOfRegister: null,
    });
    expect(await books.findingsOn(debit.id)).toMatchObject([{ status: 'closed' }]);
    await until(async () =>
      (await outlay.admin.must<string>('GET', '/v1/ledger/export')).includes('The wrong file'),
    );
  });

  it('finds a payment absent from a complete file, until a row without our reference matches it', async () => {
    const agent = await outlay.newAgent();
    const paid = (await agent.pay('6.40', {}, { wait: 30 })).body;
    const period = lastHour();
    await books.upload(activityFile(), { ...period, complete: 'true' });
    await books.awaitFinding(paid.id, 'absent_at_paypal');
    await books.upload(activityFile({ id: paid.paypalIds.transactionId, at: period.to, gross: '-6.40' }));
    expect(await books.openKindsOn(paid.id)).toEqual([]);
    await books.sync();
    expect(await books.report(period)).toMatchObject({
      verdict: 'verified_zero',
      counts: { matched: 1, movements: 2 },
    });
  });

  it('keeps the blank downloads of two months apart', async () => {
    for (const name of ['2025-03', '2025-04']) await books.upload(activityFile(), whole(name));
    for (const name of ['2025-03', '2025-04'])
      expect((await books.report(month(name))).verdict).toBe('verified_zero');
  });

  it('gives no coverage for a file with an unreadable row, and still judges the others', async () => {
    const file = activityFile(row('GOOD', '2025-05', '-1.00'), row('BAD', '2025-05', 'one'));
    expect((await books.upload(file, whole('2025-05'))).body).toMatchObject({
      problems: [{ line: 3 }],
      coverage: null,
    });
    expect(await books.report(month('2025-05'))).toMatchObject({
      outOfRegister: [{ amount: '1.00' }],
      gaps: [{}],
    });
  });

  it("takes a settlement report's own period, if the account is ours", async () => {
    const day = { from: '2025-06-20', to: '2025-06-20' };
    const { body: other } = await books.upload(settlementFile('ANOTHERACCT12'));
    expect(other).toMatchObject({
      coverage: null,
      whyNoCoverage: expect.stringMatching(/ANOTHERACCT12.+SMLTRACCT2345/),
    });
    await books.withdraw(other.id);
    await books.upload(settlementFile('SMLTRACCT2345'));
    expect(await books.report(day)).toMatchObject({
      verdict: 'verified_zero',
      movements: [{ amount: '15.00' }],
    });
  });

  it.each([
    ['no bytes', '', {}, 400, 'empty'],
    ['a declaration without a period', activityFile(), { complete: 'true' }, 400, 'needs from and to'],
    [
      'a period that ends with the calendar',
      activityFile(),
      { from: '2025-01-01', to: '9999-12-31' },
      400,
      'year 9999',
    ],
    ['a wrong zone, before a long file is read', 'x'.repeat(20e6), { timeZone: 'Mars' }, 400, 'time zone'],
    ['an unknown header', 'a,b,c\n1,2,3\n', {}, 422, 'No PayPal header'],
  ])('refuses %s', async (_name, file, query, status, cause) => {
    expect((await books.upload(file, query)).body).toMatchObject({
      status,
      detail: expect.stringContaining(cause),
    });
  });

  it('refuses a body over the limit by its announced length, or else when it gets there', async () => {
    const { statementBytes } = RECONCILIATION_LIMITS;
    const statusAfter = async (headers: object, megabytes: number): Promise<number> => {
      const sending = request(`${outlay.access.url}/v1/statements`, {
        method: 'POST',
        headers: { authorization: `Bearer ${outlay.access.adminKey}`, ...headers },
      });
      const megabyte = Buffer.alloc(2 ** 20, 'x');
      for (let sent = 0; sent < megabytes; sent++) sending.write(megabyte);
      const [response] = await once(sending, 'response');
      sending.on('error', () => undefined).destroy();
      return response.statusCode;
    };
    expect(await statusAfter({ 'content-length': statementBytes + 1 }, 1)).toBe(413);
    expect(await statusAfter({}, statementBytes / 2 ** 20 + 1)).toBe(413);
    expect(readdirSync(uploads)).toEqual([]);
  });

  it('takes webhooks during an upload, and keeps nothing of one that is cut off', async () => {
    const sending = request(`${outlay.access.url}/v1/statements`, {
      method: 'POST',
      headers: { authorization: `Bearer ${outlay.access.adminKey}` },
    });
    sending.on('error', () => undefined).write(activityFile(row('CUT', '2025-07', '-1.00')));
    await until(() => readdirSync(uploads).length === 1);
    await books.awaitFinding((await books.payAround({ webhook: true })).id, 'out_of_register');
    sending.destroy();
    await until(() => readdirSync(uploads).length === 0);
    expect((await books.report(month('2025-07'))).outOfRegister).toBeNull();
  });
});

describe('outlay reconcile', () => {
  const reconcile = (...args: string[]) => outlay.run('reconcile', ...args);
  const json = async (...args: string[]) => JSON.parse((await reconcile(...args, '--json')).stdout);
  const saved = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const august = ['--month', '2025-08', '--time-zone', 'Europe/Berlin'];

  it('closes a month, and tells the verdicts apart by its status', async () => {
    expect(await reconcile('report', ...august)).toMatchObject({
      status: 4,
      stdout: expect.stringContaining('Gaps'),
    });
    expect(await reconcile('close', ...august)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--unverified'),
    });
    const clean = saved('august.csv', activityFile(row('AUGUST', '2025-08', '9.00')));
    expect((await json('import', clean, ...august, '--complete')).coverage).toEqual({
      from: '2025-07-31T22:00:00.000Z',
      to: '2025-08-31T22:00:00.000Z',
    });
    expect((await reconcile('report', ...august)).status).toBe(0);
    expect(await json('close', ...august)).toMatchObject({ verdict: 'verified_zero' });

    const late = await json(
      'import',
      saved('late.csv', activityFile(row('LATE', '2025-08', '-1234.50', { name: '=1+1' }))),
    );
    const [finding] = await json('findings', '--kind', 'out_of_register');
    expect((await reconcile('explain', finding.id, 'Rent\u001b[2J')).status).toBe(0);
    const { status, stdout } = await reconcile('report', ...august);
    expect([status, stdout]).toEqual([3, expect.stringMatching(/Rent\\u001b[^]+Adjustments[^]+1234.50 EUR/)]);

    const [csv, xlsx] = [join(folder, 'report.csv'), join(folder, 'report.xlsx')];
    for (const file of [csv, xlsx])
      expect((await reconcile('report', ...august, '--out', file)).status).toBe(3);
    expect(readFileSync(csv, 'utf8')).toMatch(/^\uFEFF"Verdict","discrepancies"[^]+,1234.50,"EUR","'=1\+1"/);
    const parts = Object.values(unzipSync(readFileSync(xlsx))).map((part) => strFromU8(part));
    expect(parts.join()).toContain('<v>1234.50</v>');

    expect((await reconcile('withdraw', late.id, 'Of another account')).status).toBe(0);
    expect((await reconcile('statements')).stdout).toMatch(/withdrawn.+late\.csv/);
    expect(await json('report', ...august)).toMatchObject({ verdict: 'verified_zero', adjustments: [] });
    expect(await json('sync')).toMatchObject({ problems: [] });
  });

  it('ends misuse and failure with statuses that no verdict has', async () => {
    const ran = await Promise.all([
      reconcile('report', '--from', 'yesterday'),
      reconcile('import', join(folder, 'missing.csv')),
      reconcile(
        'import',
        saved('unclear.csv', activityFile(row('A', '2025-10', '1.00')).replace('2025-10-20', '01/10/2025')),
      ),
      runOutlay(['reconcile', 'report'], { OUTLAY_URL: outlay.access.url, OUTLAY_KEY: 'wrong' }),
    ]);
    expect(ran.map(({ status }) => status)).toEqual([2, 2, 2, 1]);
    expect(ran[2].stderr).toContain('Give --date-order');
  });
});
