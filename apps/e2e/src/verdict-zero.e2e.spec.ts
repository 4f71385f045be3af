import { startOutlay, until, type Api, type Outlay } from '#testing';
import { activityFile, Books, sampleStatement } from './reconciliation.fixture.js';

const FINDINGS = '/v1/reconciliation/findings';
const EXPECTED = '/v1/expected-payments';
const DAY_MS = 86_400_000;
const START = Math.floor(Date.now() / 1_000) * 1_000;
const ago = (days: number): string => new Date(START - days * DAY_MS).toISOString();
const days = (from: number, to: number) => ({ from: ago(from), to: ago(to) });
let outlay: Outlay;
let books: Books;
let first: Api, second: Api;

beforeAll(async () => {
  outlay = await startOutlay();
  books = new Books(outlay);
  [first, second] = [
    await outlay.keyFor('finance', 'first-desk'),
    await outlay.keyFor('finance', 'second-desk'),
  ];
});
afterAll(() => outlay?.stop());

const sim = (path: string, body: object = {}) => outlay.simulator.must('POST', `/_sim/${path}`, body);
const addRow = async (code, amount, more) =>
  (await sim('rows', { code, amount, currency: 'EUR', ...more })).ids[0];
const accept = (person: Api, { id }) =>
  person.post(`${FINDINGS}/accept`, { ids: [id], category: 'bank', note: 'Seen' });
const journal = (period) =>
  outlay.admin.must(
    'GET',
    `/v1/reconciliation/journal?${new URLSearchParams({ ...period, view: 'summary' })}`,
  );
const reconcile = (command, { from, to }) => outlay.run('reconcile', command, '--from', from, '--to', to);

describe('a verified zero', () => {
  it('is not given over a withdrawal, which an explanation does not settle', async () => {
    const period = days(410, 400);
    await addRow('T0400', '-999686072.07', { at: ago(405) });
    await books.sync(period);
    expect(await reconcile('report', period)).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('1 withdrawal that nobody'),
    });
    const [finding] = (await books.report(period)).findings;
    expect((await outlay.run('reconcile', 'explain', finding.id, 'Ours')).stdout).toContain('accept it');
    expect(await journal(period)).toMatchObject({
      verdict: 'discrepancies',
      items: [{ accountedFor: 'unaccounted' }],
    });
    await accept(first, finding);
    expect(await journal(period)).toMatchObject({
      verdict: 'accounted_for',
      items: [{ accountedFor: 'accepted' }],
    });
    await addRow('T0300', '999686072.07', { at: ago(399) });
  });

  it('is not given over a memo that the balance counts, and tells of a deposit that was taken back', async () => {
    const period = days(390, 380);
    const memo = await addRow('T2002', '-6.00', { at: ago(385) });
    await addRow('T9800', '-5.00', { at: ago(384) });
    await addRow('T0300', '-4.00', { at: ago(383) });
    await books.sync(period);
    expect(await books.report(period)).toMatchObject({
      findings: [{ kind: 'unknown_debit', reference: memo }],
      outflows: [{ kind: 'reversal', amount: '4.00' }],
    });
    expect((await journal(period)).balance).toMatchObject({ result: 'agrees', checks: [{ net: '-10.00' }] });
  });

  it('is asked for after a sync that reads all of this month again', async () => {
    // A zone in which the month began longer ago than a reading repeats by itself.
    const hoursInto = (offset) => {
      const now = new Date(Date.now() + offset * 3_600_000);
      return (now.getUTCDate() - 1) * 24 + now.getUTCHours();
    };
    const timeZone = hoursInto(-12) > hoursInto(12) ? 'Etc/GMT+12' : 'Etc/GMT-12';
    await books.sync({ timeZone });
    const { from } = await books.report({ timeZone });
    const late = await addRow('T0000', '-3.00', { at: new Date(Date.parse(from) + 1_000).toISOString() });
    await outlay.run('reconcile', 'sync', '--time-zone', timeZone);
    expect((await books.report({ timeZone })).outOfRegister).toMatchObject([{ reference: late }]);
  });
});

describe('a refund by hand, of which PayPal tells our app,', () => {
  async function refunded(more = {}) {
    const sale = await sim('captures', { amount: '40.00', currency: 'EUR' });
    const { id } = await sim(`transfers/${sale.id}/refund`, { webhook: true, ...more });
    await books.sync();
    return until(async () => (await books.findingsOn(id)).find(({ sources }) => sources.includes('webhook')));
  }

  it('takes two people to accept, and no expected payment covers it', async () => {
    const terms = {
      kind: 'refund',
      currency: 'EUR',
      maxPerPayment: '99.00',
      validFrom: ago(1),
      validUntil: ago(-1),
    };
    await first.must('POST', EXPECTED, { name: 'Refunds', reason: 'Support', ...terms });
    const finding = await refunded();
    expect((await accept(first, finding)).body.items).toMatchObject([
      { status: 'open', proposedAcceptance: {} },
    ]);
    expect((await accept(first, finding)).status).toBe(403);
    await accept(second, finding);
    await books.sync();
    const period = { from: finding.at, to: new Date(Date.parse(finding.at) + 1).toISOString() };
    expect(await books.report(period)).toMatchObject({
      verdict: 'accounted_for',
      webhooks: { outOfRegister: 1 },
      outOfRegister: [{ accountedFor: { by: { name: 'first-desk' }, confirmedBy: { name: 'second-desk' } } }],
    });
  });

  it("cannot be accepted if it has Outlay's reference", async () => {
    const finding = await refunded({ reference: `pay-${'3'.repeat(26)}` });
    expect(await accept(first, finding)).toMatchObject({
      status: 409,
      body: { detail: expect.stringContaining("Outlay's reference") },
    });
  });
});

it('says which bound a debit passed, and lets a mistaken expected payment be stated again', async () => {
  const to = 'billing@cloud.example';
  const paid = {
    '01-31': '1.00',
    '02-02': '20.00',
    '02-03': '20.01',
    '02-04': '15.00',
    '02-05': '5.00',
    '02-06': '1.00',
    '03-01': '1.00',
  };
  const rows = Object.entries(paid).map(([day, amount]) => ({
    id: `CLOUD${day}`,
    at: `2023-${day}T10:00:00Z`,
    gross: `-${amount}`,
    to,
  }));
  await books.upload(activityFile(...rows));
  const terms = {
    ...{ name: 'Cloud', counterparty: to, currency: 'EUR', maxPerPayment: '20.00', reason: 'Contract 9' },
    ...{
      limits: [{ period: 'month', maxAmount: '30.00', maxCount: 2 }],
      validFrom: '2023-02-01',
      validUntil: '2023-02-28',
    },
  };
  const { id } = await first.must('POST', EXPECTED, terms);
  const findings = async () => (await books.report({ from: '2023-01-01', to: '2023-03-31' })).findings;
  const bounds = async () => (await findings()).map(({ passedBound }) => passedBound?.bound);
  expect(await bounds()).toEqual(['validFrom', 'maxPerPayment', 'maxAmount', 'maxCount', 'validUntil']);
  expect((await outlay.run('reconcile', 'findings', '--month', '2023-02')).stdout).toContain(
    'The expected payment "Cloud" allows 30.00 EUR per month, of which 20.00 EUR was used.',
  );

  const inDollars = { ...terms, currency: 'USD' };
  expect((await first.post(EXPECTED, inDollars)).body.detail).toContain('Withdraw it');
  expect((await outlay.run('reconcile', 'expected', 'withdraw', id, 'A mistake')).stdout).toMatch(
    /withdrawn.+0.00 EUR in 0/,
  );
  expect(await bounds()).toEqual(rows.map(() => undefined));
  expect((await first.post(EXPECTED, inDollars)).status).toBe(201);
  expect((await bounds())[1]).toBe('currency');
});

it('keeps the totals of two payees of one name apart', async () => {
  const from = new Date().toISOString();
  const agents = [await outlay.newAgent(), await outlay.newAgent()];
  for (const [index, agent] of agents.entries()) await agent.pay(`${2 - index}.00`, {}, { wait: 30 });
  const [{ byPayee }] = await until(async () => {
    const { totals } = await books.report({ from, to: ago(-1) });
    return totals[0]?.count === 2 && totals;
  });
  expect(byPayee).toMatchObject(
    agents.map(({ receiver }, index) => ({
      name: byPayee[0].name,
      account: receiver,
      amount: `${2 - index}.00`,
    })),
  );
});

describe('the journal adds up', () => {
  const MARCH = { from: '2025-03-01', to: '2025-03-31', timeZone: 'America/Los_Angeles' };
  const FILE = String(sampleStatement('pending-deposit'));
  const withoutColumn = (file, fromEnd) =>
    file
      .split('\n')
      .map((line) => line.split(',').toSpliced(-fromEnd, 1).join())
      .join('\n');
  const pendingSale = (balance) =>
    FILE.replace('"Completed","USD","30.00"', '"Pending","USD","30.00"').replace(
      '"28.83","Credit"',
      `"${balance}","Credit"`,
    );

  it.each([
    ['a pending deposit', FILE, '28.83', 'agrees'],
    ['the same without the balance impact', withoutColumn(FILE, 1), '28.83', 'agrees'],
    ['the same without balances', withoutColumn(FILE, 2), '28.83', 'unchecked'],
    ['a pending sale that the balance counts', withoutColumn(pendingSale('28.83'), 1), '28.83', 'agrees'],
    ['a pending sale that it does not', withoutColumn(pendingSale('0.00'), 1), '0.00', 'agrees'],
  ])('for a download with %s', async (_name, file, net, result) => {
    const { body } = await books.upload(file, { ...MARCH, complete: 'true' });
    const written = await journal(MARCH);
    await books.withdraw(body.id);
    expect(written).toMatchObject({ summary: { gaps: 0, totals: [{ net }] }, balance: { result } });
  });

  it.each([
    ['all', 300, ['19.00', undefined]],
    ['debits', 260, ['-8.00', '20.00']],
    ['none', 220, [undefined, '12.00']],
  ])("where PayPal's balance counts %s of the pending rows", async (pendingInBalance, day, nets) => {
    await sim('settings', { pendingInBalance });
    await addRow('T0006', '20.00', { at: ago(day + 1), completedAt: ago(day - 1) });
    await addRow('T0000', '-8.00', { at: ago(day + 1), completedAt: ago(day - 2) });
    await addRow('T0300', '7.00', { at: ago(day + 2), status: 'P' });
    await books.sync(days(day + 9, day - 9));
    const journals = [await journal(days(day + 5, day)), await journal(days(day, day - 5))];
    expect(journals.map(({ balance, summary }) => [balance.result, summary.totals[0]?.net])).toEqual(
      nets.map((net) => ['agrees', net]),
    );
  });

  it('or says by how much it misses, once PayPal has a row that was not read', async () => {
    const period = days(150, 140);
    await books.sync(period);
    await addRow('T0106', '-16.00', { at: ago(145) });
    expect(await reconcile('journal', period)).toMatchObject({
      status: 4,
      stderr: expect.stringContaining('by 16.00 EUR'),
    });
    await books.sync(period);
    expect(await reconcile('journal', period)).toMatchObject({ status: 0, stderr: '' });
  });
});
