import { DATA_FORMAT } from '#contracts';
import {
  Api,
  describeWith,
  eventually,
  needsRelease1,
  officeTerms,
  release1,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  TODAY,
} from '#testing';
import { activityFile, Books } from '../reconciliation.fixture.js';
import { SLOW_MS } from './history.fixture.js';

// The steps follow one another.
describeWith({ ...needsRelease1(), Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA })(
  'a replica beside a database of a newer data format',
  () => {
    let release, outlay, old, current, agent, veteran;

    beforeAll(async () => {
      release = await release1();
      outlay = await SeparateOutlay.start({ release, replicas: { 'mandate-policy': 2, reconciliation: 2 } });
      [old, current] = outlay.replicasOf('mandate-policy');
      agent = await outlay.newAgent();
      veteran = await outlay.newAgent();
      await veteran.pay('10.00', { invoice: 'BEFORE' });
      await outlay.migrate();
      await veteran.pay('10.00', { invoice: 'DURING' });
      await old.restartAs(release);
      await current.restartAs(TODAY);
    }, 2 * SLOW_MS);
    afterAll(() => outlay?.stop());

    const setFormat = (format) =>
      outlay.sql('UPDATE mandate_policy.service_state SET data_format = $1', [format]);
    const haltOf = (replica) =>
      eventually(async () => {
        const { status, body } = await new Api(replica.url).get('/readyz');
        expect([status, body.detail]).toEqual([503, expect.stringContaining('Upgrade')]);
      });

    it(
      'decides nothing if it is of release 1, while the newer one goes on',
      async () => {
        await setFormat(DATA_FORMAT);
        for (let paid = 0; paid < 4; paid++)
          expect((await agent.pay('1.00', {}, { wait: 60 })).body.status).toBe('paid');
        await haltOf(old);
        expect(await old.metrics()).toMatch(/^outlay_decisions_total\S*ALLOW\S* 0$/m);
      },
      SLOW_MS,
    );

    it(
      "refuses release 1's rebuild and recover, and takes today's",
      async () => {
        for (const command of ['rebuild', 'recover']) {
          const refused = await release.run([command, 'mandate-policy'], old.settings);
          expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('release') });
          expect(await outlay.runAs('mandate-policy', command, 'mandate-policy')).toMatchObject({
            status: 0,
          });
        }
        await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '4.00' }));
        await haltOf(old);
      },
      SLOW_MS,
    );

    it(
      'halts when a type is classed, and the ledger has that event once it is upgraded too',
      async () => {
        const [books, june] = [new Books(outlay), { from: '2025-06-01', to: '2025-06-30' }];
        const row = { id: 'FEE00000000000001', at: '2025-06-15T10:00:00Z', gross: '-5.00', name: '' };
        await books.upload(activityFile({ ...row, type: 'Monatsgebühr Plus' }), {
          ...june,
          complete: 'true',
        });
        await books.awaitFinding(row.id, 'unknown_debit');
        const [older, newer] = outlay.replicasOf('reconciliation');
        await Promise.all([newer, outlay.replica('gateway')].map((replica) => replica.restartAs(TODAY)));
        expect((await new Api(older.url).get('/readyz')).status).toBe(200);
        // The gateway may ask the older replica first, which has no such route.
        const classing = { name: 'Monatsgebühr Plus', kind: 'fee', note: 'By invoice 88' };
        await eventually(() => outlay.admin.must('POST', '/v1/reconciliation/types', classing));
        await haltOf(older);
        await eventually(async () =>
          expect(await books.report(june)).toMatchObject({
            verdict: 'verified_zero',
            movements: [{ kind: 'fee' }],
          }),
        );
        await outlay.replica('ledger').restartAs(TODAY);
        await eventually(async () =>
          expect(await outlay.admin.must('GET', '/v1/ledger/export')).toContain('By invoice 88'),
        );
        expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({
          intact: true,
          faults: [],
        });
      },
      SLOW_MS,
    );

    it("searches release 1's payments by the new filters, and counts them under a new limit", async () => {
      const { agent: name, id: supersedes } = veteran.mandate;
      const terms = officeTerms(name, { name, supersedes, limits: [{ per: 'payee', maxAmount: '25.00' }] });
      await outlay.admin.must('POST', '/v1/mandates', terms);
      expect((await veteran.pay('5.01', { mandateId: name })).body).toMatchObject({
        reason: 'period',
        remaining: '5.00',
      });
      const { items } = await veteran.api.must('GET', '/v1/payments?payee=bookshop&minAmount=10');
      expect(items.map(({ invoice }) => invoice)).toEqual(['DURING', 'BEFORE']);
    });

    it("does the same for today's release under a later format", async () => {
      await setFormat(DATA_FORMAT + 1);
      expect((await agent.pay('1.00')).status).toBe(503);
      await haltOf(current);
      for (const command of ['rebuild', 'recover']) {
        const refused = await outlay.runAs('mandate-policy', command, 'mandate-policy');
        expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('newer release') });
      }
    });
  },
);
