import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeIn, eventually, runOutlay, startOutlay, until, type Api, type Outlay } from '#testing';
import { exportedEvents } from './ledger-export.fixture.js';
import { appAt } from './paypal.fixture.js';
import { activityFile, Books, lastHour, rebuildReconciliation } from './reconciliation.fixture.js';

const FINDINGS = '/v1/reconciliation/findings';
const CLOSES = '/v1/reconciliation/closes';
const EXPECTED = '/v1/expected-payments';

const month = (number: number) => {
  const last = new Date(Date.UTC(2025, number, 0)).toISOString().slice(0, 10);
  return { from: `${last.slice(0, 8)}01`, to: last };
};
const debit = (id: string, day: string, gross: string, more = {}) => ({
  id: id.padEnd(17, '0'),
  at: `2025-${day}T10:00:00Z`,
  gross,
  ...more,
});

describeIn('separate')('an account that staff use too', () => {
  let outlay: Outlay;
  let books: Books;
  let finance: Api;

  beforeAll(async () => {
    outlay = await startOutlay({
      mode: 'separate',
      settings: { OUTLAY_FREEZE_ON_OUT_OF_REGISTER: 'true' },
    });
    books = new Books(outlay);
    finance = await outlay.keyFor('finance', 'finance-desk');
  }, 120_000);
  afterAll(() => outlay?.stop());

  const termsOf = (name, { from, to }, more = {}) => ({
    name,
    counterparty: `${name}@example.com`,
    currency: 'EUR',
    maxPerPayment: '20.00',
    validFrom: from,
    validUntil: to,
    reason: 'Contract 7',
    ...more,
  });
  const state = (...terms: Parameters<typeof termsOf>) => finance.must('POST', EXPECTED, termsOf(...terms));
  const today = () => ({ from: lastHour().from, to: new Date(Date.now() + 3_600_000).toISOString() });
  const importMonth = async (number, ...rows) =>
    (await books.upload(activityFile(...rows), { ...month(number), complete: 'true' })).body;
  const accept = (ids, more = {}) =>
    finance.post(`${FINDINGS}/accept`, { ids, category: 'travel', note: 'Receipts seen', ...more });
  const accounting = async (period) =>
    Object.fromEntries(
      (await books.report(period)).outOfRegister.map(({ reference, accountedFor }) => [
        reference.replace(/0+$/, ''),
        accountedFor?.how ?? 'nobody',
      ]),
    );

  it('raises no alert and freezes nothing for what was expected, and does both past its bounds', async () => {
    const { id } = await state('hosting', today(), { limits: [{ maxCount: 1 }] });
    const first = await books.payAround({ receiver: 'Hosting@example.com' });
    expect(await books.synced()).toMatchObject({
      verdict: 'accounted_for',
      findings: [],
      counts: { outOfRegister: 1, unaccounted: 0, accountedFor: 1, openFindings: 0 },
      outOfRegister: [
        {
          reference: first.id,
          accountedFor: { expectedPaymentId: id, by: { name: 'finance-desk' }, afterThePayment: false },
        },
      ],
    });
    await eventually(async () => expect(await exportedEvents(outlay, 'finding.expected')).toHaveLength(1));
    expect(await exportedEvents(outlay, 'finding.opened')).toEqual([]);
    expect(await outlay.admin.must('GET', '/v1/freeze')).toMatchObject({ frozen: false });
    expect((await outlay.run('trace', first.id)).stdout).toContain(id);

    const second = await books.payAround({ receiver: 'hosting@example.com' });
    expect(await books.synced()).toMatchObject({
      verdict: 'discrepancies',
      findings: [{ reference: second.id }],
    });
    await until(async () => (await outlay.admin.must('GET', '/v1/freeze')).frozen);
    await outlay.admin.must('POST', '/v1/unfreeze');
    expect((await finance.must('GET', `${EXPECTED}/${id}`)).use).toEqual({
      count: 1,
      amount: '12.00',
      statedAfter: 0,
      limits: [{ maxCount: 1, usedCount: 1, usedAmount: '12.00' }],
    });
  });

  it("lets nobody account for a debit with Outlay's reference, or one that came through its app", async () => {
    await state('thief', today());
    const debits = {
      "carries Outlay's reference": await books.payAround({
        receiver: 'thief@example.com',
        invoice: `pay-${'0'.repeat(26)}`,
      }),
      "came through Outlay's spending app": await books.payAround({
        receiver: 'thief@example.com',
        webhook: true,
      }),
    };
    await books.sync();
    for (const [sign, { id }] of Object.entries(debits)) {
      await books.awaitFinding(id, 'out_of_register');
      const [finding] = await books.findingsOn(id);
      expect(await accept([finding.id])).toMatchObject({
        status: 409,
        body: { detail: expect.stringContaining(sign) },
      });
    }
  });

  it.each([
    ['no reference', '13.00', undefined],
    ['a reference that only the seller sees', '14.00', `pay-${'1'.repeat(26)}`],
  ])(
    'lets nobody account for an order that its app captured with %s, whatever a file says',
    async (_name, value, custom_id) => {
      const seller = `seller${value}`;
      await state(seller, today());
      const app = await appAt(outlay, 'simulator-spender');
      const unit = {
        amount: { value, currency_code: 'EUR' },
        payee: { email_address: `${seller}@example.com` },
        custom_id,
      };
      const order = await app.must('POST', '/v2/checkout/orders', {
        intent: 'CAPTURE',
        purchase_units: [unit],
      });
      await outlay.simulator.must('POST', `/_sim/orders/${order.id}/approve`, { as: 'self' });
      await app.must('POST', `/v2/checkout/orders/${order.id}/capture`, {});
      const [{ id: captureId, searchId }] = await outlay.transfersTo(`${seller}@example.com`);
      await books.sync();
      await books.awaitFinding(searchId, 'out_of_register');

      const asSale = activityFile({ id: captureId, at: '2024-01-20T10:00:00Z', gross: value });
      expect((await books.upload(asSale)).status).toBe(201);
      const [finding] = await books.findingsOn(searchId);
      expect((await accept([finding.id])).body.detail).toContain("came through Outlay's spending app");
    },
  );

  it('voids an acceptance once a late webhook shows that the payment came through the app', async () => {
    await outlay.simulator.must('POST', '/_sim/webhook', { url: null });
    await outlay.simulator.must('POST', '/_sim/settings', { eventListLagSeconds: 600 });
    const { id } = await books.payAround({ webhook: true });
    await books.sync();
    const [finding] = await books.findingsOn(id);
    expect((await accept([finding.id])).body.items).toMatchObject([{ status: 'accepted' }]);

    await outlay.simulator.must('POST', '/_sim/webhook', { url: `${outlay.access.url}/webhooks/paypal` });
    await books.awaitFinding(id, 'out_of_register');
    expect((await books.findingsOn(id))[0].notes).toMatchObject([
      { action: 'accepted' },
      { action: 'acceptance-withdrawn', by: { role: 'system' } },
    ]);
    await until(async () => (await outlay.admin.must('GET', '/v1/freeze')).frozen);
  });

  it('uses up bounds in the order of the payments, whichever arrives first', async () => {
    await state(
      'cloud',
      { from: '2025-01-01', to: '2025-02-28' },
      { limits: [{ period: 'month', maxAmount: '30.00' }] },
    );
    const to = { to: 'cloud@example.com' };
    await books.upload(
      activityFile(debit('LATE', '01-25', '-20.00', to), debit('NEXT', '02-14', '-20.00', to)),
    );
    const both = { from: '2025-01-01', to: '2025-02-28' };
    expect(await accounting(both)).toEqual({ LATE: 'expected', NEXT: 'expected' });

    const early = await books.upload(
      activityFile(debit('EARLY', '01-15', '-15.00', to), debit('LARGE', '01-14', '-20.01', to)),
    );
    expect(await accounting(both)).toEqual({
      LARGE: 'nobody',
      EARLY: 'expected',
      LATE: 'nobody',
      NEXT: 'expected',
    });
    await books.withdraw(early.body.id);
    expect(await accounting(both)).toEqual({ LATE: 'expected', NEXT: 'expected' });
  });

  it('covers refunds and withdrawals by kind, says when it was stated afterwards, and ends early', async () => {
    await importMonth(
      3,
      debit('REFUND', '03-14', '-9.00', { type: 'Payment Refund' }),
      debit('PAYMENT', '03-15', '-9.00'),
      debit('DRAWN', '03-16', '-20.00', { type: 'General Withdrawal', name: '' }),
      debit('DRAINED', '03-17', '-900.00', { type: 'General Withdrawal', name: '' }),
    );
    const byKind = (kind) => state(`${kind}s`, month(3), { counterparty: undefined, kind });
    const refunds = await byKind('refund');
    await byKind('withdrawal');
    expect(refunds).toMatchObject({ status: 'ended', use: { count: 1, statedAfter: 1 } });
    expect(await books.report(month(3))).toMatchObject({
      outOfRegister: [{ amount: '9.00' }, { accountedFor: { afterThePayment: true, category: 'refunds' } }],
      findings: [
        { kind: 'out_of_register', status: 'open' },
        { kind: 'withdrawal', status: 'open', amount: '900.00' },
        { kind: 'withdrawal', status: 'expected', amount: '20.00' },
      ],
    });
    const ended = await outlay.run(
      'reconcile',
      'expected',
      'end',
      refunds.id,
      '--at',
      '2025-03-10T00:00:00Z',
    );
    expect(ended.stdout).toContain('0.00 EUR in 0');
    expect(await accounting(month(3))).toEqual({ REFUND: 'nobody', PAYMENT: 'nobody' });
  });

  it('keeps withdrawals as findings when their bound is ended as of an earlier time', async () => {
    const type = { type: 'General Withdrawal', name: '' };
    await importMonth(6, debit('USUAL', '06-16', '-20.00', type), debit('EMPTIED', '06-17', '-900.00', type));
    const { id } = await state('sweep', month(6), { counterparty: undefined, kind: 'withdrawal' });
    await finance.must('POST', `${EXPECTED}/${id}/end`, { at: '2025-06-01T00:00:00Z' });
    expect(await books.report(month(6))).toMatchObject({
      verdict: 'discrepancies',
      findings: [
        { status: 'open', amount: '20.00' },
        { status: 'open', amount: '900.00' },
      ],
    });
  });

  it('warns while a limit also counts time that no record covers', async () => {
    await state('licence', { from: '2025-10-01', to: '2025-11-30' }, { limits: [{ maxCount: 1 }] });
    await state(
      'phone',
      { from: '2025-01-01', to: '2025-11-30' },
      { limits: [{ period: 'month', maxCount: 1 }] },
    );
    await importMonth(
      11,
      debit('LICENCE', '11-20', '-20.00', { to: 'licence@example.com' }),
      debit('PHONE', '11-21', '-20.00', { to: 'phone@example.com' }),
    );
    expect(await books.report(month(11))).toMatchObject({
      verdict: 'accounted_for',
      message: expect.stringContaining('also count 2025-10-01T00:00:00.000Z up to 2025-11-01T00:00:00.000Z'),
    });
    const refused = await outlay.run(
      'reconcile',
      'close',
      '--month',
      '2025-11',
      '--expected-verdict',
      'verified_zero',
    );
    expect(refused.stderr).toMatch(/^Warning: The limits of expected payments/m);
    await importMonth(10, debit('SALE', '10-20', '5.00'));
    expect((await books.report(month(11))).message).not.toContain('Warning');
  });

  it('takes a retry as the same expected payment, and names each wrong field', async () => {
    const terms = termsOf('twice', month(4));
    const [first, again] = [await finance.post(EXPECTED, terms), await finance.post(EXPECTED, terms)];
    expect([first.status, again.status, again.body.id]).toEqual([201, 200, first.body.id]);
    expect((await finance.post(EXPECTED, { ...terms, maxPerPayment: '21.00' })).status).toBe(409);
    const wrong = {
      kind: 'refund',
      maxPerPayment: '0.001',
      limits: [{ period: 'day' }],
      validUntil: '2025-03-01',
    };
    expect(
      (await finance.post(EXPECTED, { ...terms, ...wrong })).body.errors.map(({ field }) => field),
    ).toEqual(['counterparty', 'validUntil', 'maxPerPayment', 'limits[0]']);
  });

  it('accepts many at once or none, keeps every note, and takes an acceptance back', async () => {
    const staff = Array.from({ length: 19 }, (_, index) =>
      debit(`STAFF${index}X`, '05-20', `-${index + 1}.00`, { name: `Hotel ${index}` }),
    );
    await importMonth(5, ...staff);
    const list = async (query = '') =>
      (await finance.must('GET', `${FINDINGS}?from=2025-05-01&to=2025-05-31${query}`)).items;
    const ids = (await list()).map(({ id }) => id);
    expect(await list('&counterparty=hotel+4')).toMatchObject([
      { amount: '5.00', counterparty: 'Hotel 4', sources: ['statement'], beforeGoLive: true },
    ]);
    expect(await list('&minAmount=9&maxAmount=10.00')).toHaveLength(2);
    expect((await outlay.run('reconcile', 'findings', '--max-amount', '1,5')).stderr).toContain(
      '--max-amount must',
    );
    for (const note of ['Asked the office', 'A hotel'])
      await finance.must('POST', `${FINDINGS}/${ids[0]}/explain`, { note });

    expect((await accept([...ids, 'fnd-unknown'])).status).toBe(404);
    expect(await list('&status=accepted')).toEqual([]);
    const may = ['reconcile', 'report', '--month', '2025-05'];
    await outlay.run('reconcile', 'accept', ...ids, '--category', 'travel', '--note', 'Receipts seen');
    expect(await outlay.run(...may)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('accounted_for'),
    });
    expect((await accept(ids)).status).toBe(200);

    await outlay.run('reconcile', 'unaccept', ids[0], '--note', 'Private');
    expect((await outlay.run(...may)).status).toBe(3);
    expect((await finance.must('GET', `${FINDINGS}/${ids[0]}`)).notes.map(({ note }) => note)).toEqual([
      'Asked the office',
      'A hotel',
      'Receipts seen',
      'Private',
    ]);
  });

  it('closes what the person saw, shows lost coverage, and closes the period again', async () => {
    const statement = await importMonth(7, debit('TAXI', '07-20', '-8.00'));
    const close = (expectedVerdict) => finance.post(CLOSES, { ...month(7), expectedVerdict });
    expect((await close('verified_zero')).status).toBe(409);
    await accept([(await books.report(month(7))).findings[0].id]);
    const { body: first } = await close('accounted_for');
    expect(first).toMatchObject({ verdict: 'accounted_for', stands: true });
    expect((await close('accounted_for')).status).toBe(409);
    const closes = async () => (await finance.must('GET', CLOSES)).items;
    expect(await closes()).toEqual([first]);

    await books.withdraw(statement.id);
    expect(await closes()).toMatchObject([{ stands: false, verdictNow: 'not_verified', adjustments: 2 }]);
    expect((await books.report(month(7))).adjustments[0]).toMatchObject({
      subject: 'coverage',
      now: 'not covered',
    });
    expect((await close(undefined)).status).toBe(409);
    const again = ['reconcile', 'close', '--month', '2025-07', '--unverified'];
    expect((await outlay.run(...again)).stderr).toContain('--again');
    expect(await outlay.run(...again, '--again')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('do not cover'),
    });
    const [second] = await closes();
    expect(await closes()).toMatchObject([
      { replaces: first.id, stands: true },
      { replacedBy: second.id, stands: false },
    ]);
    const asClosed = await finance.must('GET', `${CLOSES}/${first.id}/report?format=csv`);
    expect(asClosed).toMatch(/"Verdict","accounted_for"[^]*TAXI.*"accepted","finance-desk","travel"/);
  });

  it('shows the hours that closes in different zones leave between them', async () => {
    const august = ['--month', '2025-08', '--time-zone', 'America/New_York', '--unverified'];
    const gap = { from: '2025-08-01T00:00:00.000Z', to: '2025-08-01T04:00:00.000Z' };
    expect((await outlay.run('reconcile', 'close', ...august)).stderr).toContain(
      `No close covers ${gap.from} up to ${gap.to}`,
    );
    expect((await finance.must('GET', CLOSES)).items[0].gapBefore).toEqual(gap);
    expect((await books.report({ from: '2025-07-01', to: '2025-08-31' })).closeGaps).toEqual([gap]);
    expect((await outlay.run('reconcile', 'closes')).stdout).toContain('GAP');
  });

  it('no longer lets a close stand whose debit another person or category accounts for', async () => {
    await importMonth(12, debit('DINNER', '12-20', '-8.00'));
    const ids = [(await books.report(month(12))).findings[0].id];
    await accept(ids);
    await finance.must('POST', CLOSES, month(12));
    const latest = async () => (await finance.must('GET', CLOSES)).items[0];
    expect(await latest()).toMatchObject({ stands: true });

    await finance.must('POST', `${FINDINGS}/unaccept`, { ids, note: 'I never saw it' });
    await accept(ids, { category: 'gifts' });
    expect(await latest()).toMatchObject({ stands: false, verdictNow: 'accounted_for', adjustments: 1 });
    expect((await books.report(month(12))).adjustments).toMatchObject([
      {
        was: 'out_of_register, accepted by finance-desk as travel',
        now: 'out_of_register, accepted by finance-desk as gifts',
      },
    ]);
  });

  it('writes the same sample for the same seed, as bundles that verify', async () => {
    await outlay.admin.post('/v1/unfreeze');
    const agent = await outlay.newAgent();
    await Promise.all(Array.from({ length: 12 }, () => agent.pay('1.00', {}, { wait: 30 })));
    await until(async () => (await books.report(today())).totals[0]?.count === 12);
    const { from, to } = today();
    async function sample(seed, name) {
      const folder = join(outlay.folder, name);
      await outlay.run(
        'reconcile',
        'sample',
        '--from',
        from,
        '--to',
        to,
        '--count',
        '4',
        '--seed',
        seed,
        '--out',
        folder,
      );
      return { folder, index: JSON.parse(readFileSync(join(folder, 'index.json'), 'utf8')) };
    }
    const [first, same, other] = [
      await sample('a', 'one'),
      await sample('a', 'two'),
      await sample('b', 'three'),
    ];
    expect(first.index).toMatchObject({ population: { count: 12 }, items: { length: 4 } });
    expect(same.index).toEqual(first.index);
    expect(other.index.items[0].rank).not.toBe(first.index.items[0].rank);
    expect(readdirSync(first.folder)).toHaveLength(5);
    const ontoFile = [
      '--month',
      '2025-01',
      '--count',
      '1',
      '--seed',
      'a',
      '--out',
      join(first.folder, 'index.json'),
    ];
    expect((await outlay.run('reconcile', 'sample', ...ontoFile)).status).toBe(2);
    const bundle = join(first.folder, first.index.items[0].file);
    expect((await runOutlay(['verify', bundle, '--key', outlay.access.ledgerKey])).stdout).toContain(
      'INTACT',
    );
  });

  it('passes the offline audit, and is the same after a rebuild', async () => {
    const file = join(outlay.folder, 'export.jsonl');
    writeFileSync(file, (await outlay.admin.get('/v1/ledger/export')).bytes);
    expect((await runOutlay(['verify', file, '--key', outlay.access.ledgerKey])).status).toBe(0);
    const read = () =>
      Promise.all(
        [EXPECTED, CLOSES, `${FINDINGS}?limit=500`, `${FINDINGS}?status=expected`].map((path) =>
          finance.must('GET', path),
        ),
      );
    const before = await read();
    expect(await rebuildReconciliation(outlay)).toBe(0);
    expect(await read()).toEqual(before);
  });
});
