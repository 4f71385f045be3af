import { writeFileSync } from 'node:fs';
import { SERVICES } from '#contracts';
import {
  breaksIn,
  describeWith,
  eventually,
  Litewitness,
  mustRun,
  needsLitewitness,
  needsRelease1,
  postgresProgram,
  release1,
  SeparateOutlay,
  TEST_KAFKA,
  TEST_POSTGRES,
  TODAY,
  until,
} from '#testing';
import { History, SLOW_MS } from './history.fixture.js';
import { servedSurface } from './served-surface.fixture.js';
import { Inbox } from './subject.fixture.js';

const SCHEMAS = SERVICES.map((service) => service.replace('-', '_'));
const NEEDS = {
  ...needsRelease1(),
  Postgres: TEST_POSTGRES,
  Kafka: TEST_KAFKA,
  pg_dump: postgresProgram('pg_dump'),
};

const AGENT_PROGRAM = `
  import { OutlayClient, verifyReceipt } from 'outlay/client';
  const client = new OutlayClient({ url: process.env.OUTLAY_URL, key: process.env.OUTLAY_KEY });
  const proposal = JSON.parse(process.env.PROPOSAL);
  const paid = await client.waitForOutcome((await client.pay(proposal)).id);
  const denied = await client.pay({ ...proposal, amount: '89.90' });
  const listed = [];
  for await (const { status } of client.payments()) listed.push(status);
  console.log(JSON.stringify({
    paid, denied, listed,
    receipt: verifyReceipt(paid.receipt, await client.receiptKeys()),
    check: await client.check(proposal),
    problem: await client.pay({ ...proposal, amount: '6,40' }).catch((error) => error.problem),
    mandates: await client.mandates(),
    task: await client.openTask(proposal.mandateId, { task: 'errand', maxTotal: '40.00' }),
  }));`;

describeWith(NEEDS)("release 1's five services, upgraded on Postgres and Kafka", () => {
  let release, inbox, outlay, history, callers, surface, backup, witness;

  const eachService = (action) => Promise.all(SERVICES.map((service) => action(outlay.replica(service))));
  const maintain = (command, ...args) =>
    eachService(({ part, settings }) => TODAY.mustRun([command, part, ...args], settings));
  const outboxesEmpty = () =>
    until(
      async () =>
        (await outlay.sql(SCHEMAS.map((schema) => `SELECT FROM ${schema}.outbox`).join(' UNION ALL ')))
          .length === 0,
    );

  const expectWitnessed = () =>
    eventually(async () => {
      const file = history.file('witnessed');
      writeFileSync(file, (await outlay.admin.get('/v1/ledger/export')).bytes);
      const keys = ['--key', outlay.access.ledgerKey, '--witness', witness.key];
      const { records, witnessed } = JSON.parse(await TODAY.mustRun(['verify', file, ...keys, '--json']));
      expect(witnessed).toMatchObject({ quorum: 1, records });
    }, 60_000);

  beforeAll(async () => {
    [release, inbox] = [await release1(), await Inbox.open()];
    outlay = await SeparateOutlay.start({ release, settings: inbox.settings });
    backup = `${outlay.folder}/backup`;
    await mustRun(postgresProgram('pg_dump'), ['-Fc', '-f', backup, outlay.database.url]);
    callers = [await outlay.keyFor('agent'), outlay.admin];
    history = await History.fill({ outlay, release, inbox });
    await history.keepEvidence();
    surface = await servedSurface(outlay, callers);

    await history.leaveUnanswered();
    await outlay.replica('payment-executor').stop();
    await history.propose();
    await outboxesEmpty();
    await outlay.simulator.must('DELETE', '/_sim/faults');
    await outlay.migrate();
    await eachService((replica) => replica.restartAs(TODAY));
  }, 2 * SLOW_MS);
  afterAll(async () => {
    await Promise.all([outlay?.stop(), witness?.stop()]);
    inbox?.close();
  });

  it('answer as release 1 did', () => history.expectKept());

  it("keep release 1's operations, MCP tools, metrics, tables and SQL functions", async () => {
    const now = await servedSurface(outlay, callers);
    // A second kind of key is described. It is listed only once terms ask for AP2, as the answers above show.
    const isOfAp2 = (line) => line.includes('jwks.json') && line.includes('/keys/items');
    expect(breaksIn(surface.openApi, now.openApi).filter((line) => !isOfAp2(line))).toEqual([]);
    expect(surface.tools.flatMap((tools, index) => breaksIn({ tools }, { tools: now.tools[index] }))).toEqual(
      [],
    );
    expect(surface.metrics).toContain('mandate-policy: outlay_decisions_total counter');
    expect(surface.database).toContainEqual(expect.stringMatching(/^ledger\..* returns /));
    for (const kind of ['metrics', 'database'])
      expect(surface[kind].filter((name) => !now[kind].includes(name))).toEqual([]);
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

  it('take new features on what release 1 stored', () => history.useNewFeatures(), SLOW_MS);

  it("serve a program that uses release 1's client", async () => {
    const agent = await outlay.newAgent();
    const settings = {
      OUTLAY_URL: outlay.access.url,
      OUTLAY_KEY: agent.api.key,
      PROPOSAL: JSON.stringify(agent.proposal('6.40')),
    };
    expect(await release.evaluate(AGENT_PROGRAM, settings)).toMatchObject({
      paid: { verdict: 'ALLOW', status: 'paid' },
      denied: { verdict: 'DENY', rule: 'amount', reason: 'per_payment' },
      listed: ['denied', 'paid'],
      receipt: { verdict: 'ALLOW', proposal: { amount: '6.40' } },
      check: { verdict: 'ALLOW' },
      problem: { status: 400, errors: [{ field: 'amount' }] },
      mandates: [{ budget: { spent: '6.40' } }],
      task: { task: 'errand', key: expect.any(String) },
    });
  });

  it("extend release 1's checkpoint, and verify its export and bundles", () => history.expectEvidenceHolds());

  describeWith(needsLitewitness())('with a witness', () => {
    it(
      'have it cosign the history that release 1 began',
      async () => {
        witness = await Litewitness.start('north.example/w');
        await witness.follow(outlay.access.ledgerKey);
        outlay.replica('ledger').settings.OUTLAY_LEDGER_WITNESSES = `${witness.url} ${witness.key}`;
        await outlay.replica('ledger').restartAs(TODAY);
        await expectWitnessed();
      },
      SLOW_MS,
    );
  });

  it(
    "recover both releases' events into a backup of release 1 from before all of them",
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
      if (witness) await expectWitnessed();
      expect(await outlay.simulator.must('GET', '/_sim/transfers')).toEqual(transfers);
    },
    SLOW_MS,
  );
});
