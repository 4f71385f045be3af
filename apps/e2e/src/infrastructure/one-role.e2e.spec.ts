import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  describeWith,
  eventually,
  mustRun,
  objectionsIn,
  postgresProgram,
  ServeAll,
  TEST_POSTGRES,
} from '#testing';
import { startMockAws, WORKLOAD_TOKEN, type MockAws } from './aws.fixture.js';

const [pgDump = '', pgRestore = ''] = ['pg_dump', 'pg_restore'].map(postgresProgram);

describeWith({ Postgres: TEST_POSTGRES, pg_dump: pgDump })('one process with one database role', () => {
  let outlay: ServeAll;
  let aws: MockAws;

  beforeAll(async () => {
    [outlay, aws] = await Promise.all([
      ServeAll.install({ OUTLAY_SIMULATOR_WEBHOOK_EVENTS: 'PAYMENT.PAYOUTS-ITEM.*,CUSTOMER.DISPUTE.*' }),
      startMockAws(),
    ]);
    Object.assign(outlay.settings, {
      OUTLAY_LEDGER_ANCHOR: `${aws.url}/anchors/test`,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_WEB_IDENTITY_TOKEN_FILE: undefined,
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: undefined,
      AWS_CONTAINER_CREDENTIALS_FULL_URI: `${aws.url}/credentials`,
      AWS_CONTAINER_AUTHORIZATION_TOKEN: WORKLOAD_TOKEN,
    });
    await outlay.start();
  });

  afterAll(async () => {
    await outlay?.stop();
    aws?.close();
  });

  it("migrates by itself, survives a kill, and anchors with a container's credentials, which it renews", async () => {
    const agent = await outlay.newAgent();
    await eventually(() => expect(aws.writtenWith.size).toBeGreaterThan(0));
    expect((await agent.pay('6.40', {}, { wait: 60 })).body.status).toBe('paid');
    await eventually(() => expect(new Set(aws.writtenWith.values()).size).toBeGreaterThan(1));
    await outlay.crashAndRestart();
    expect(await agent.budget()).toMatchObject({ spent: '6.40' });
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
  });

  it('recovers from a failover by itself, with its budgets and holds whole', async () => {
    const agent = await outlay.newAgent({ approvalAbove: '10.00' });
    await agent.pay('7.00', {}, { wait: 60 });
    const held = (await agent.pay('20.00')).body;
    await outlay.kill();
    const schemas = SERVICES.map((service) => service.replace('-', '_'));
    // A promoted replica is on a later timeline than the one that was noted.
    for (const schema of schemas)
      await outlay.sql(`UPDATE ${schema}.service_state SET verified_timeline = 0`);
    await outlay.start();
    await eventually(() =>
      expect(outlay.logs().match(/Recovered from a failover/g)).toHaveLength(schemas.length),
    );
    await eventually(() => outlay.admin.must('POST', `/v1/payments/${held.id}/approve`, {}));
    await eventually(async () => {
      expect(await agent.budget()).toMatchObject({ spent: '27.00', reserved: '0.00' });
      expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
    });
    expect((await outlay.transfersTo(agent.receiver)).map(({ amount }) => amount)).toEqual(['7.00', '20.00']);
  });

  it('halts on a restored dump, and gets its budgets back from a ledger export', async () => {
    const [dump, exported] = [join(outlay.folder, 'dump'), join(outlay.folder, 'ledger.jsonl')];
    const agent = await outlay.newAgent();
    await mustRun(pgDump, ['--format=custom', '--file', dump, outlay.scratch.url]);
    const { id } = (await agent.pay('40.00', {}, { wait: 60 })).body;
    await eventually(async () =>
      expect(await outlay.admin.must('GET', `/v1/trace/${id}`)).toMatchObject({
        webhooks: [{ matched: true }],
      }),
    );
    await outlay.admin.must('GET', '/v1/ledger/verify');
    writeFileSync(exported, (await outlay.admin.get('/v1/ledger/export')).bytes);
    await outlay.kill();
    await outlay.sql(`DROP SCHEMA bus, ${SERVICES.join().replaceAll('-', '_')} CASCADE`);
    await mustRun(pgRestore, ['--dbname', outlay.scratch.url, dump]);

    await outlay.start('/healthz');
    expect((await outlay.admin.get('/readyz')).body).toMatchObject({
      detail: expect.stringContaining('restored from a dump'),
    });
    expect((await agent.pay('1.00')).status).toBe(503);
    for (const service of SERVICES)
      expect(await outlay.beside(['recover', service, '--from', exported])).toMatchObject({ status: 0 });
    await eventually(async () => {
      expect(await agent.budget()).toMatchObject({ spent: '40.00', reserved: '0.00' });
      expect(await outlay.admin.must('GET', `/v1/trace/${id}`)).toMatchObject({
        webhooks: [{ matched: true }],
      });
      expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
    });
    expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
  });

  it('has the doctor name missing events, and a webhook that the spending app lacks', async () => {
    const [subscribed, misnamed] = await Promise.all([
      outlay.doctor(['payment-executor']),
      outlay.doctor(['payment-executor'], { OUTLAY_PAYPAL_WEBHOOK_ID: 'ANOTHER' }),
    ]);
    expect(objectionsIn(subscribed)).toEqual([
      expect.stringMatching(/^warning webhook: \w+ is not subscribed to PAYMENT.CAPTURE.COMPLETED/),
    ]);
    expect(objectionsIn(misnamed)).toEqual(['failed webhook: The spending app has no webhook ANOTHER.']);
  });

  it('names every wrong setting at once, and takes no bucket without credentials', async () => {
    const { status, stderr } = await outlay.beside(['serve', 'all'], {
      OUTLAY_HOLD_SECONDS: 'long',
      AWS_CONTAINER_CREDENTIALS_FULL_URI: undefined,
    });
    expect(status).toBe(2);
    expect(stderr).toMatch(/OUTLAY_HOLD_SECONDS[^]*workload identity/);
  });
});
