import { createHash } from 'node:crypto';
import type { Finding, PeriodClose } from '#contracts';
import { describeIn, type SeparateOutlay, startOutlay, until, type Mode, type Outlay } from '#testing';
import { activityFile, Books, lastHour, rebuildReconciliation } from './reconciliation.fixture.js';

describe.each<Mode>(['embedded', 'separate'])('reconciliation, %s', (mode) => {
  describeIn(mode)('from webhooks to a closed period', () => {
    let outlay: Outlay;
    let books: Books;
    beforeAll(async () => {
      outlay = await startOutlay({ mode });
      books = new Books(outlay);
    }, 120_000);
    afterAll(() => outlay?.stop());

    it('matches a webhook, which alone verifies nothing, and reaches a verified zero by search', async () => {
      const agent = await outlay.newAgent();
      const { body: paid } = await agent.pay('6.40', {}, { wait: 30 });
      await agent.pay('89.90');
      await until(async () => (await books.report()).counts.matched === 1);
      const period = lastHour();
      expect(await books.report(period)).toMatchObject({
        verdict: 'not_verified',
        outOfRegister: null,
        coverage: [],
        gaps: [{ to: period.to, remedy: expect.stringContaining('Sync') }],
        webhooks: { result: 'all_matched', received: 1 },
      });
      expect(await books.sync()).toMatchObject({ rows: 3, problems: [], waiting: 0 });
      expect(await books.report(period)).toMatchObject({
        verdict: 'verified_zero',
        basis: expect.stringContaining("PayPal's own records"),
        account: 'SMLTRACCT2345',
        environment: 'simulator',
        outOfRegister: [],
        gaps: [],
        findings: [],
        payments: [
          { id: paid.id, match: 'matched', paypalId: paid.paypalIds.transactionId, fee: { amount: '0.13' } },
        ],
        totals: [{ currency: 'EUR', amount: '6.40', byPayee: [{ name: 'The Corner Bookshop', count: 1 }] }],
        refusals: [{ rule: 'amount', count: 1 }],
      });
    });

    it('names a payment that sent no webhook, and keeps it listed once explained', async () => {
      const { id } = await books.payAround();
      const report = await books.synced();
      expect(report).toMatchObject({ verdict: 'discrepancies', webhooks: { outOfRegister: 0 } });
      expect(report.outOfRegister).toMatchObject([
        {
          reference: id,
          amount: '12.00',
          counterparty: 'stranger@example.com',
          sources: ['search'],
          beforeGoLive: false,
        },
      ]);
      const path = `/v1/reconciliation/findings/${report.findings[0]?.id}/explain`;
      expect((await (await outlay.keyFor('auditor')).post(path, { note: 'No' })).status).toBe(403);
      const finance = await outlay.keyFor('finance', 'fran');
      const explained = await finance.must<Finding>('POST', path, { note: 'Paid by hand' });
      expect(explained).toMatchObject({ status: 'explained', explanation: { by: { name: 'fran' } } });
      expect(await books.synced()).toMatchObject({
        verdict: 'discrepancies',
        outOfRegister: [{ reference: id, explanation: 'Paid by hand' }],
      });
      await until(async () =>
        (await outlay.admin.must<string>('GET', '/v1/ledger/export')).includes('Paid by hand'),
      );
    });

    it('warns from a webhook alone, and counts the payment once when search shows it too', async () => {
      const { id } = await books.payAround({ amount: '13.00', webhook: true });
      await books.awaitFinding(id, 'out_of_register');
      expect((await books.report()).webhooks).toMatchObject({ result: 'discrepancies', outOfRegister: 1 });
      const listed = (await books.synced()).outOfRegister?.filter(({ reference }) => reference === id);
      expect(listed).toMatchObject([{ sources: ['search', 'webhook'] }]);
    });

    it('closes a period once, and shows a later arrival as an adjustment', async () => {
      const period = lastHour();
      await books.sync();
      const close = await outlay.admin.must<PeriodClose>('POST', '/v1/reconciliation/closes', period);
      expect(close).toMatchObject({
        verdict: 'discrepancies',
        checkpoint: expect.stringContaining('outlay/'),
      });
      expect((await outlay.admin.post('/v1/reconciliation/closes', period)).status).toBe(409);
      await books.payAround({ amount: '14.00', at: new Date(Date.now() - 600_000).toISOString() });
      await books.sync();
      expect((await books.report(period)).adjustments).toMatchObject([
        { closeId: close.id, subject: 'finding', amount: '14.00', was: null, now: 'out_of_register, open' },
      ]);
      const { bytes } = await outlay.admin.get(`/v1/reconciliation/closes/${close.id}/report`);
      expect(createHash('sha256').update(bytes).digest('hex')).toBe(close.reportHash);
      expect(await outlay.admin.must('GET', '/v1/reconciliation/closes')).toEqual({
        items: [{ ...close, stands: false, adjustments: 1 }],
        next: null,
      });
      await until(async () =>
        (await outlay.admin.must<string>('GET', '/v1/ledger/export')).includes(close.reportHash),
      );
      expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
    });

    it('has the same state after its events are replayed', async () => {
      const march = { from: '2025-03-01', to: '2025-03-31', complete: 'true' };
      const [kept, wrong] = ['KEPT0000000000001', 'WRONG000000000001'].map((id) =>
        activityFile({ id, at: '2025-03-20T10:00:00Z', gross: '-5.00' }),
      );
      for (const file of [kept, wrong]) await books.withdraw((await books.upload(file, march)).body.id);
      await books.upload(kept, march);
      const period = { from: '2025-03-01', to: new Date().toISOString() };
      const state = async (): Promise<object> => ({
        report: { ...(await books.report(period)), generatedAt: undefined },
        findings: await outlay.admin.must('GET', '/v1/reconciliation/findings'),
        statements: await outlay.admin.must('GET', '/v1/statements'),
      });
      const before = await state();
      expect(before).toMatchObject({
        report: { counts: { outOfRegister: 4, waiting: 0 }, closes: [{}] },
        statements: { items: [{ status: 'imported' }, { status: 'withdrawn' }] },
      });
      expect(await rebuildReconciliation(outlay)).toBe(0);
      expect(await state()).toEqual(before);
    });

    if (mode === 'separate')
      it('counts a forged webhook, and answers 503 for one that it cannot check', async () => {
        const services = outlay as SeparateOutlay;
        const deliver = (certificate: string) =>
          outlay.admin.withKey(undefined).post('/webhooks/paypal', '{}', {
            'paypal-transmission-id': 'id',
            'paypal-transmission-time': new Date().toISOString(),
            'paypal-transmission-sig': 'AAAA',
            'paypal-cert-url': `${outlay.access.simulatorUrl}/v1/notifications/certs/${certificate}`,
          });
        expect((await deliver('CERT-one')).status).toBe(400);
        await services.replica('paypal-simulator').stop();
        expect((await deliver('CERT-two')).status).toBe(503);
        expect(await services.replica('reconciliation').metrics()).toMatch(
          /^outlay_webhooks_refused_total.+"certificate".* 1$/m,
        );
      });
  });
});
