import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeIn, eventually, runOutlay, startOutlay, type Outlay } from '#testing';
import { exportedEvents } from './ledger-export.fixture.js';

for (const mode of ['embedded', 'separate'] as const) {
  describeIn(mode)(`one payment, end to end: ${mode}`, () => {
    let outlay: Outlay;
    beforeAll(async () => {
      outlay = await startOutlay({ mode, asProcesses: true });
    }, 240_000);
    afterAll(() => outlay?.stop());

    it("pays, chains, matches the webhook, and traces it all from PayPal's reference", async () => {
      const agent = await outlay.newAgent();
      const evidence = [
        { source: 'https://shop.example/paper', text: 'A ream of A4, 6,40 € at The Corner Bookshop' },
      ];
      const { status, body } = await agent.pay(
        '6.40',
        { reasoning: 'The tray is empty.', evidence },
        { wait: 60 },
      );
      expect([status, body.verdict, body.status]).toEqual([201, 'ALLOW', 'paid']);
      expect(await outlay.transfersTo(agent.receiver)).toMatchObject([{ amount: '6.40', currency: 'EUR' }]);
      expect(await agent.budget()).toEqual({
        total: '100.00',
        reserved: '0.00',
        spent: '6.40',
        fees: '0.13',
        remaining: '93.47',
      });
      await eventually(async () =>
        expect((await outlay.admin.get(`/v1/trace/${body.references[0]}`)).body).toMatchObject({
          paymentId: body.id,
          evidence,
          reasoning: 'The tray is empty.',
          decision: { verdict: 'ALLOW' },
          terms: { maxPerPayment: '40.00' },
          budget: { remaining: '100.00' },
          webhooks: [{ matched: true }],
          proof: { verified: true },
        }),
      );
      const exported = (await outlay.admin.get('/v1/ledger/export')).bytes.toString();
      for (const secret of ['tray is empty', 'ream of A4', agent.api.key, outlay.access.adminKey]) {
        expect(exported + outlay.logs()).not.toContain(secret);
      }
    });

    it('refuses without calling PayPal, and chains the refusal', async () => {
      const agent = await outlay.newAgent();
      const { status, headers, body } = await agent.pay('89.90');
      expect([status, headers['content-type']]).toEqual([403, 'application/json; charset=utf-8']);
      expect(body).toMatchObject({
        verdict: 'DENY',
        rule: 'amount',
        reason: 'per_payment',
        status: 'denied',
      });
      expect((await outlay.admin.get(`/v1/trace/${body.id}`)).body).toMatchObject({
        status: 'denied',
        attempts: [],
      });
      expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
    });

    it('replays an idempotency key, refusals too, and refuses it with another body', async () => {
      const agent = await outlay.newAgent();
      const racing = await Promise.all([1, 2, 3].map(() => agent.pay('6.40', {}, { key: 'one', wait: 60 })));
      expect(new Set(racing.map(({ body }) => body.id)).size).toBe(1);
      expect(racing.filter(({ headers }) => headers['idempotent-replayed'] === 'true')).toHaveLength(2);
      expect((await agent.pay('7.40', {}, { key: 'one' })).status).toBe(422);
      const [denied, again] = [
        await agent.pay('89.90', {}, { key: 'two' }),
        await agent.pay('89.90', {}, { key: 'two' }),
      ];
      expect([again.status, again.body]).toEqual([403, denied.body]);
      expect(await agent.budget()).toMatchObject({ remaining: '93.47' });
      expect((await (await outlay.newAgent()).pay('7.40', {}, { key: 'one' })).status).toBe(201);
    });

    it('names a payment made around it, and never calls the account verified on webhooks alone', async () => {
      expect((await outlay.admin.get('/v1/reconciliation')).body).toMatchObject({
        verdict: 'not_verified',
        outOfRegister: null,
      });
      const around = { amount: '250.00', currency: 'EUR', receiver: 'stranger@example.com', webhook: true };
      await outlay.simulator.must('POST', '/_sim/transfers', around);
      await eventually(async () =>
        expect((await outlay.admin.get('/v1/reconciliation')).body).toMatchObject({
          verdict: 'discrepancies',
          outOfRegister: [{ amount: '250.00', counterparty: 'stranger@example.com' }],
        }),
      );
    });

    it('exports a ledger that verifies offline until a line is edited', async () => {
      const lines = (await outlay.admin.get('/v1/ledger/export')).bytes.toString().split('\n');
      const file = join(outlay.folder, 'ledger.jsonl');
      const verify = (text) => {
        writeFileSync(file, text);
        return runOutlay(['verify', file, '--key', outlay.access.ledgerKey]);
      };
      expect((await verify(lines.join('\n'))).status).toBe(0);
      const at = lines.findIndex((line) => line.includes('"89.90"'));
      const edited = await verify(lines.with(at, lines[at].replace('"89.90"', '"8.90"')).join('\n'));
      expect([edited.status, edited.stdout]).toEqual([1, expect.stringContaining(`line ${at + 1}`)]);
    });

    it('loses no answered decision when every process is killed', async () => {
      const agent = await outlay.newAgent();
      const answers = await Promise.all(['a', 'b', 'c'].map((key) => agent.pay('30.00', {}, { key })));
      await outlay.crashAndRestart();
      expect((await agent.pay('20.00')).body).toMatchObject({
        rule: 'amount',
        reason: 'total',
        remaining: '8.20',
      });
      expect((await agent.pay('30.00', {}, { key: 'a' })).body.id).toBe(answers[0].body.id);
      await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '90.00' }), 120_000);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(3);
      await eventually(async () =>
        expect(await exportedEvents(outlay, 'payment.approved', agent)).toHaveLength(3),
      );
      expect((await outlay.admin.get('/v1/ledger/verify')).body).toMatchObject({ intact: true, faults: [] });
    }, 240_000);
  });
}
