import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES, type Payment } from '#contracts';
import {
  Agent,
  Api,
  createScratchDatabase,
  describeWith,
  eventually,
  freePort,
  mustRun,
  officeTerms,
  OUTLAY_BIN,
  PGBOUNCER,
  queryOnce,
  removeFolder,
  run,
  scratchFolder,
  startPgBouncer,
  TEST_KAFKA,
  TEST_POSTGRES,
  type PgBouncer,
  type Ran,
  type ScratchDatabase,
} from '#testing';
import { rolePasswordsIn, TRANSACTION_MODE } from '../infrastructure/pooling.fixture.js';
import { Containers, expectPaymentGoesThrough } from './installation.fixture.js';
import { containersIn, type Container } from './pods.fixture.js';
import { programs, renderChart, savedJson, STAGING_VALUES } from './tools.fixture.js';

describeWith({ ...programs('helm'), Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA, PgBouncer: PGBOUNCER })(
  'staging as the chart runs it, behind PgBouncer: one process, and then five',
  () => {
    let home: string;
    let scratch: ScratchDatabase;
    let bouncer: PgBouncer;
    let containers: Containers;
    let admin: Api;
    let agent: Agent;
    let single: Container;
    let paid: Payment;
    let held: Payment;
    let five: { job: Container; pods: Container[] };

    async function render(values: object): Promise<{ job: Container; pods: Container[] }> {
      const { name } = scratch;
      const database = { host: 'postgres', name: `${name}_own`, rolePrefix: `${name}_`, tls: false };
      const file = savedJson(home, 'values.json', {
        database,
        migrations: { owner: `${name}_owner` },
        settings: { OUTLAY_DRAIN_MS: '0', OUTLAY_KAFKA_PARTITIONS: '2' },
        ...values,
      });
      const { objects } = await renderChart('-f', STAGING_VALUES, '-f', file);
      return {
        job: containersIn(objects, 'Job', home, home)[0] as Container,
        pods: containersIn(objects, 'Deployment', home, home),
      };
    }

    const attempt = async (container: Container, env = {}): Promise<Ran> =>
      run(...(await containers.invocation({ ...container, env: { ...container.env, ...env } })));
    const singleChild = () => containers.children.find(({ args }) => args[1] === 'all');
    const exported = async (): Promise<string[]> =>
      (await admin.get('/v1/ledger/export')).bytes.toString().trim().split('\n');

    beforeAll(async () => {
      [home, scratch] = [scratchFolder('staging'), await createScratchDatabase(TEST_POSTGRES ?? '')];
      const names = ['--role-prefix', `${scratch.name}_`, '--database', `${scratch.name}_own`];
      const { sql, ownerSql } = JSON.parse(
        await mustRun(OUTLAY_BIN, ['init', '--deployment', 'staging', '--out', home, ...names, '--json']),
      );
      for (const statement of [sql, ...ownerSql]) await queryOnce(scratch.url, statement);
      bouncer = await startPgBouncer(
        scratch.url,
        rolePasswordsIn(home, `${scratch.name}_`),
        TRANSACTION_MODE,
      );
      containers = new Containers(OUTLAY_BIN, {
        'postgres:5432': bouncer.host,
        'kafka:9092': TEST_KAFKA,
      });
      const { job, pods } = await render({});
      await containers.complete(job);
      // The Service of that name selects the single pod.
      single = { ...(pods.find(({ name }) => name === 'outlay-all') as Container), name: 'outlay-gateway' };
      containers.addresses['outlay-gateway:9090'] = `127.0.0.1:${await freePort(SERVICES.length)}`;
      await containers.serve([single, ...pods.filter(({ name }) => name === 'outlay-paypal-simulator')]);
      admin = new Api(
        `http://${containers.addresses['outlay-gateway:8080']}`,
        readFileSync(join(home, 'admin-key'), 'utf8').trim(),
      );
      five = await render({
        singleProcess: { enabled: false, moveToKafka: true },
        kafka: { brokers: ['kafka:9092'], prefix: `${scratch.name}.`, tls: false, sasl: 'none' },
        networkPolicy: { enabled: false },
      });
    }, 180_000);

    afterAll(async () => {
      await containers?.stop();
      await bouncer?.stop();
      await queryOnce(scratch.url, `DROP DATABASE IF EXISTS ${scratch.name}_own WITH (FORCE)`);
      await scratch.drop();
      removeFolder(home);
    });

    it("pays the chart's simulator, and serves each service's metrics", async () => {
      await expectPaymentGoesThrough(admin);
      const first = Number(containers.addresses['outlay-gateway:9090'].split(':')[1]);
      for (const [nth, service] of SERVICES.entries())
        expect(await new Api(`http://127.0.0.1:${first + nth}`).must('GET', '/metrics')).toContain(
          `outlay_halted{service="${service}"} 0`,
        );
      const { key } = await admin.must<{ key: string }>('POST', '/v1/keys', { name: 'mover', role: 'agent' });
      agent = new Agent(
        admin.withKey(key),
        await admin.must('POST', '/v1/mandates', officeTerms('mover', { approvalAbove: '35.00' })),
      );
      paid = (await agent.pay('30.00', {}, { key: 'before', wait: 60 })).body;
      held = (await agent.pay('40.00')).body;
      expect([paid.status, held.status]).toEqual(['paid', 'held']);
    });

    it('moves nothing while the process runs or Kafka is out of reach, and starts no service on Kafka before the move', async () => {
      const ledger = five.pods.find(({ name }) => name === 'outlay-ledger') as Container;
      expect(
        await Promise.all([attempt(five.job), attempt(ledger), attempt({ ...ledger, args: ['doctor'] })]),
      ).toMatchObject([
        { status: 1, stderr: expect.stringContaining('still running') },
        { status: 1, stderr: expect.stringContaining('outlay move-to-kafka') },
        { status: 1, stdout: expect.stringContaining('outlay move-to-kafka') },
      ]);
      expect(await singleChild().stop()).toBe(0);
      expect(
        await attempt(five.job, { OUTLAY_KAFKA_BROKERS: `127.0.0.1:${await freePort()}` }),
      ).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('Nothing was moved. gateway: Kafka cannot be used'),
      });
      await singleChild().start();
      expect(await agent.budget()).toMatchObject({ spent: '30.00', reserved: '40.80' });
    });

    it('moves with its ledger and budgets whole, pays nothing twice, and cannot be started as one again', async () => {
      const records = (await exported()).slice(0, -1);
      await singleChild().stop();
      expect(await containers.complete(five.job)).toMatch(/mandate-policy: [1-9]\d* events published/);
      expect(await Promise.all([attempt(five.job), attempt(single)])).toMatchObject([
        { status: 0, stdout: expect.stringContaining('already on Kafka') },
        { status: 1, stderr: expect.stringContaining('are on Kafka') },
      ]);
      containers.children.splice(containers.children.indexOf(singleChild()), 1);
      await containers.serve(five.pods.filter(({ name }) => name !== 'outlay-paypal-simulator'));

      expect((await agent.pay('30.00', {}, { key: 'before' })).body).toMatchObject({
        id: paid.id,
        status: 'paid',
      });
      expect((await agent.pay('28.04')).body).toMatchObject({ verdict: 'DENY', reason: 'total' });
      await admin.must('POST', `/v1/payments/${held.id}/approve`, {});
      await eventually(async () =>
        expect(await admin.must('GET', `/v1/trace/${held.id}`)).toMatchObject({
          webhooks: [{ matched: true }],
        }),
      );
      await eventually(async () =>
        expect(await agent.budget()).toMatchObject({ spent: '70.00', reserved: '0.00' }),
      );
      const simulator = new Api(`http://${containers.addresses['outlay-paypal-simulator:4100']}`);
      expect(
        (await simulator.must<{ amount: string }[]>('GET', '/_sim/transfers')).map(({ amount }) => amount),
      ).toEqual(['6.40', '30.00', '40.00']);
      await eventually(async () =>
        expect(await admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true, faults: [] }),
      );
      expect((await exported()).slice(0, records.length)).toEqual(records);
      expect(await admin.must('GET', '/v1/reconciliation/findings')).toMatchObject({ items: [] });
      expect(containers.children.map(({ output }) => output).join('')).not.toMatch(
        /"level":"error"|Set a message aside/,
      );
    }, 180_000);
  },
);
