import pg from 'pg';
import { verifyReceipt } from '#client';
import { DATA_FORMAT, SERVICES } from '#contracts';
import {
  Api,
  breaksIn,
  builtRelease,
  describeWith,
  eventually,
  keepToReleasedTerms,
  Litewitness,
  mustRun,
  needsLitewitness,
  needsRelease,
  postgresProgram,
  runInProcess,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  TODAY,
  until,
  type ReleaseNumber,
} from '#testing';
import { History, SLOW_MS } from './history.fixture.js';
import { breaksInTools, servedSurface } from './served-surface.fixture.js';
import { Inbox, printedBy, WITNESS } from './subject.fixture.js';

const SCHEMAS = SERVICES.map((service) => service.replace('-', '_'));
const NEEDS = {
  ...needsLitewitness(),
  Postgres: TEST_POSTGRES,
  Kafka: TEST_KAFKA,
  pg_dump: postgresProgram('pg_dump'),
};

const AGENT_PROGRAM = `
  import { OutlayClient } from 'outlay/client';
  const client = new OutlayClient({ url: process.env.OUTLAY_URL, key: process.env.OUTLAY_KEY });
  const proposal = JSON.parse(process.env.PROPOSAL);
  const paid = await client.waitForOutcome((await client.pay(proposal)).id);
  const denied = await client.pay({ ...proposal, amount: '89.90' });
  const listed = [];
  for await (const { status } of client.payments()) listed.push(status);
  console.log(JSON.stringify({
    paid, denied, listed,
    keys: await client.receiptKeys(),
    check: await client.check({ ...proposal, amount: '7.40' }),
    problem: await client.pay({ ...proposal, amount: '6,40' }).catch((error) => error.problem),
    mandates: await client.mandates(),
    task: await client.openTask(proposal.mandateId, { task: 'errand', maxTotal: '40.00' }),
  }));`;

/** The steps follow one another. */
export function describeServicesUpgrade(number: ReleaseNumber) {
  const title = `release ${number}'s five services, upgraded on Postgres and Kafka`;
  describeWith({ ...needsRelease(number), ...NEEDS })(title, () => {
    let release, inbox, outlay, history, callers, surface, backup, witness, bystander;

    const eachService = (action) => Promise.all(SERVICES.map((service) => action(outlay.replica(service))));
    const maintain = (command, ...args) =>
      eachService(({ part, settings }) => printedBy([command, part, ...args], settings));
    const outboxesEmpty = () =>
      until(
        async () =>
          (await outlay.sql(SCHEMAS.map((schema) => `SELECT FROM ${schema}.outbox`).join(' UNION ALL ')))
            .length === 0,
      );

    const haltOf = (replica) =>
      eventually(async () => {
        const { status, body } = await new Api(replica.url).get('/readyz');
        expect([status, body.detail]).toEqual([503, expect.stringContaining('Upgrade')]);
      });
    async function expectNoMaintenanceBy(run, service) {
      for (const command of ['rebuild', 'recover'])
        expect(await run([command, service], outlay.replica(service).settings)).toMatchObject({
          status: 1,
          stderr: expect.stringContaining('newer release'),
        });
    }

    /** Both hold a real event, which the executor has had. */
    const leaveDeadLetters = () =>
      outlay.sql(`
      INSERT INTO payment_executor.set_aside (topic, message, message_hash, reason)
      SELECT 'decisions.approved', convert_to(message, 'UTF8'), reason, reason
      FROM (SELECT message FROM mandate_policy.events WHERE type LIKE 'outlay.payment.approved.%' ORDER BY seq LIMIT 1) AS first,
        unnest(ARRAY['The message has a type that this release does not know.', 'The message is forged.']) AS reason`);

    beforeAll(async () => {
      keepToReleasedTerms();
      [release, inbox, witness] = [
        await builtRelease(number),
        await Inbox.open(),
        await Litewitness.start(WITNESS),
      ];
      const ledger = { OUTLAY_LEDGER_WITNESSES: `${witness.url} ${witness.key}` };
      outlay = await SeparateOutlay.start({ release, settings: inbox.settings, settingsOf: { ledger } });
      await witness.follow(outlay.access.ledgerKey);
      backup = `${outlay.folder}/backup`;
      await mustRun(postgresProgram('pg_dump'), ['-Fc', '-f', backup, outlay.database.url]);
      callers = [await outlay.keyFor('agent'), outlay.admin];
      bystander = await outlay.newAgent();
      history = await History.fill({ outlay, release, inbox }, number);
      await history.keepEvidence();
      surface = await servedSurface(outlay, callers, [
        '/mcp',
        ...(number >= 2 ? ['/mcp?tools=compact'] : []),
      ]);

      if (number >= 2) await history.leaveSplitBatch();
      await history.leaveUnanswered();
      await outlay.replica('payment-executor').stop();
      await history.propose();
      await history.leaveStopped();
      await outboxesEmpty();
      await outlay.simulator.must('DELETE', '/_sim/faults');
      await leaveDeadLetters();
    }, 2 * SLOW_MS);
    afterAll(async () => {
      await Promise.all([outlay?.stop(), witness?.stop()]);
      inbox?.close();
    });

    it(
      'are all halted before the migration waits for a reader of any table',
      async () => {
        const reader = new pg.Client(outlay.database.url);
        await reader.connect();
        await reader.query('BEGIN; LOCK TABLE gateway.marks IN ACCESS SHARE MODE');
        const formats = SCHEMAS.map((schema) => `SELECT data_format FROM ${schema}.service_state`).join(
          ' UNION ',
        );
        await Promise.all([
          outlay.migrate(),
          eventually(async () =>
            expect(await outlay.sql(formats)).toEqual([{ data_format: DATA_FORMAT }]),
          ).finally(() => reader.end()),
        ]);
      },
      SLOW_MS,
    );

    it(
      'halt on the migrated data, and decide and send nothing',
      async () => {
        const countEvents = () =>
          outlay.sql(SCHEMAS.map((schema) => `SELECT count(*) FROM ${schema}.events`).join(' UNION ALL '));
        const before = await countEvents();
        expect((await bystander.pay('1.00')).status).toBe(503);
        await outlay.simulator.must('DELETE', '/_sim/calls');
        // It starts on the migrated data, with a payment to send. The others were running.
        outlay.replica('payment-executor').launch();
        await eachService(haltOf);
        await outlay.replica('gateway').restartAs(TODAY);
        expect((await bystander.pay('1.00')).status).toBe(503);
        await expectNoMaintenanceBy(release.run.bind(release), 'reconciliation');
        const calls = await outlay.simulator.must('GET', '/_sim/calls');
        expect(calls.filter(({ path }) => /payments|checkout/.test(path))).toEqual([]);
        expect(await countEvents()).toEqual(before);
      },
      SLOW_MS,
    );

    it(
      'answer as before once they are replaced',
      async () => {
        await eachService((replica) => replica.restartAs(TODAY));
        await history.expectStopsApplied();
        await history.expectUpgraded();
      },
      SLOW_MS,
    );

    it('replay the dead letters that only the older release could not read', () =>
      eventually(async () =>
        expect(await outlay.sql('SELECT reason FROM payment_executor.dead_letters')).toEqual([
          { reason: 'The message is forged.' },
        ]),
      ));

    it('keep their operations, MCP tools and metrics', async () => {
      // What /mcp gave is now at ?tools=all, and the compact tools are the default.
      const now = await servedSurface(outlay, callers, ['/mcp?tools=all', '/mcp']);
      // A second kind of key is described. It is listed only once terms ask for AP2, as the answers above show.
      const isOfAp2 = (line) => number === 1 && line.includes('jwks.json') && line.includes('/keys/items');
      expect(breaksIn(surface.openApi, now.openApi).filter((line) => !isOfAp2(line))).toEqual([]);
      expect(surface.tools.flatMap((tools, index) => breaksInTools(tools, now.tools[index]))).toEqual([]);
      expect(surface.metrics).toContain('mandate-policy: outlay_decisions_total counter');
      expect(surface.metrics.filter((name) => !now.metrics.includes(name))).toEqual([]);
    });

    it(
      'answer the same after a rebuild',
      async () => {
        await maintain('rebuild');
        await history.expectKept();
      },
      SLOW_MS,
    );

    it('finish what was open or in flight', () => history.finish(), SLOW_MS);

    it('take later features on what was stored', () => history.useNewFeatures(), SLOW_MS);

    it("serve a program that uses that release's client", async () => {
      const agent = await outlay.newAgent();
      const settings = {
        OUTLAY_URL: outlay.access.url,
        OUTLAY_KEY: agent.api.key,
        PROPOSAL: JSON.stringify(agent.proposal('6.40')),
      };
      const printed = await release.evaluate(AGENT_PROGRAM, settings);
      // Its own verifyReceipt knows no later version of a decision, which the changelog's upgrade steps say.
      expect(verifyReceipt(printed.paid.receipt, printed.keys)).toMatchObject({
        verdict: 'ALLOW',
        proposal: { amount: '6.40' },
      });
      expect(printed).toMatchObject({
        paid: { verdict: 'ALLOW', status: 'paid' },
        denied: { verdict: 'DENY', rule: 'amount', reason: 'per_payment' },
        listed: ['denied', 'paid'],
        check: { verdict: 'ALLOW' },
        problem: { status: 400, errors: [{ field: 'amount' }] },
        mandates: [{ budget: { spent: '6.40' } }],
        task: { task: 'errand', key: expect.any(String) },
      });
    });

    it('extend the checkpoint, and verify the export, bundles and receipts', async () => {
      await history.expectEvidenceHolds();
      await history.expectWitnessed(witness);
    });

    it(
      "recover both releases' events into a backup of the older one from before all of them",
      async () => {
        await history.remember();
        await outboxesEmpty();
        const transfers = await outlay.simulator.must('GET', '/_sim/transfers');
        await eachService((replica) => replica.stop());
        await outlay.sql(`DROP SCHEMA ${SCHEMAS.join()} CASCADE`);
        await mustRun(postgresProgram('pg_restore'), [
          '--single-transaction',
          '-d',
          outlay.database.url,
          backup,
        ]);
        await outlay.migrate();
        await maintain('recover');
        await eachService((replica) => replica.start());

        await history.expectKept((stored) => !stored.notInEvents);
        await history.expectEvidenceHolds();
        await history.expectWitnessed(witness);
        expect(await outlay.simulator.must('GET', '/_sim/transfers')).toEqual(transfers);
      },
      SLOW_MS,
    );

    it('halt in their turn under a later format', async () => {
      await outlay.sql('UPDATE mandate_policy.service_state SET data_format = $1', [DATA_FORMAT + 1]);
      expect((await bystander.pay('1.00')).status).toBe(503);
      await haltOf(outlay.replica('mandate-policy'));
      await expectNoMaintenanceBy(runInProcess, 'mandate-policy');
    });
  });
}
