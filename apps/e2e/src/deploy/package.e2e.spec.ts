import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { SERVICES } from '#contracts';
import {
  Api,
  canRunLocalKafka,
  describeWith,
  environmentWith,
  eventually,
  mustRun,
  postgresProgram,
  PROJECT_ROOT,
  queryOnce,
  removeFolder,
  run,
  scratchFolder,
  startLocalKafka,
  startLocalPostgres,
} from '#testing';
import { Containers, expectPaymentGoesThrough, install, pack } from './installation.fixture.js';
import { containersIn } from './pods.fixture.js';
import { startSecuredKafka } from './secured-servers.fixture.js';
import { CHART, programs, renderChart, savedJson, selfSignedCertificate } from './tools.fixture.js';

const SLOW_MS = 600_000;
const LOCAL_SERVERS = {
  'Postgres binaries': postgresProgram('initdb'),
  'Java and Maven for a local Kafka': canRunLocalKafka(),
};

// Installing downloads every dependency and takes minutes.
describeWith({ 'CI=true': process.env.CI })('the package', () => {
  let folder, outlay;
  beforeAll(async () => {
    folder = scratchFolder('package');
    outlay = await install(join(folder, 'from-tarball'), await pack(folder));
  }, SLOW_MS);
  afterAll(() => removeFolder(folder));

  const playsDemo = async (command) =>
    expect(await mustRun(command, ['demo'], { cwd: folder, env: environmentWith({}) })).toContain(
      'discrepancies',
    );
  const adminAt = (address, secrets) =>
    new Api(`http://${address}`, readFileSync(join(secrets, 'admin-key'), 'utf8').trim());

  it('plays the demo from the tarball', () => playsDemo(outlay), SLOW_MS);

  it(
    'plays the demo when installed from a git URL',
    async () => playsDemo(await install(join(folder, 'from-git'), `git+file://${PROJECT_ROOT}`)),
    SLOW_MS,
  );

  it("gives a typed client that loads none of the server's dependencies", async () => {
    const cwd = join(folder, 'from-tarball');
    const hooks = `export const load = (url, context, next) => (process._rawDebug(url), next(url, context));`;
    const program = `import { register } from 'node:module';
      register(${JSON.stringify(`data:text/javascript,${hooks}`)});
      console.log(typeof (await import('outlay/client')).OutlayClient);`;
    const { stdout, stderr } = await run(process.execPath, ['--input-type=module', '-e', program], { cwd });
    expect(stdout).toBe('function\n');
    expect([...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))].sort()).toEqual(['outlay']);

    writeFileSync(
      join(cwd, 'use.ts'),
      `import type { OutlayClient } from 'outlay/client';\nexport const use = (c: OutlayClient) => c.pay({ mandateId: 'm', amount: 6.4, currency: 'EUR' });`,
    );
    const tsc = [
      join(PROJECT_ROOT, 'node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--pretty',
      'false',
      '--strict',
      '--skipLibCheck',
      '--module',
      'nodenext',
      'use.ts',
    ];
    expect((await run(process.execPath, tsc, { cwd })).stdout).toMatch(
      /^use.ts\(2,\d+\): error TS2322: Type 'number' is not assignable to type 'string'.\n$/,
    );
  });

  describeWith({ ...programs('helm', 'openssl'), ...LOCAL_SERVERS })(
    'as the chart runs it, with TLS, SCRAM and ACLs',
    () => {
      const spans = [];
      let postgres, kafka, collector, containers, secrets;

      beforeAll(async () => {
        const home = join(folder, 'chart');
        secrets = join(home, 'secrets');
        mkdirSync(home);
        const tls = await selfSignedCertificate(home);
        const { sql, acls } = JSON.parse(
          await mustRun(outlay, ['init', '--deployment', 'charted', '--out', secrets, '--json']),
        );
        postgres = await startLocalPostgres(tls);
        kafka = await startSecuredKafka(home, secrets, tls, acls);
        await queryOnce(
          postgres.url,
          `${sql} CREATE ROLE outlay_owner LOGIN PASSWORD '${readFileSync(join(secrets, 'owner/database-password'))}'`,
        );
        await queryOnce(postgres.url, 'CREATE DATABASE outlay OWNER outlay_owner');
        for (const [service, client] of [
          ['payment-executor', 'simulator-spender'],
          ['reconciliation', 'simulator-reader'],
        ]) {
          writeFileSync(join(secrets, service, 'paypal-client-id'), client);
          writeFileSync(join(secrets, service, 'paypal-client-secret'), `${client}-secret\n`);
        }
        collector = createServer(async (request, response) => {
          for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
            const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
            spans.push(...scopeSpans.flatMap((scope) => scope.spans).map((span) => ({ ...span, service })));
          }
          response.end('{}');
        });
        await once(collector.listen(0, '127.0.0.1'), 'listening');
        const values = {
          deployment: 'charted',
          image: { repository: 'outlay' },
          database: { host: 'postgres', caConfigMap: 'ca' },
          kafka: { brokers: ['kafka:9093'], caConfigMap: 'ca' },
          paypal: { environment: 'simulator', url: 'http://simulator:4100', webhookId: 'SIMULATORWEBHOOK1' },
          settings: { OUTLAY_OTLP_URL: 'http://collector:4318' },
          networkPolicy: { enabled: false },
        };
        const { objects } = await renderChart('-f', savedJson(home, 'values.json', values));
        const containersOf = (kind) => containersIn(objects, kind, secrets, home);
        containers = new Containers(outlay, {
          'postgres:5432': new URL(postgres.url).host,
          'kafka:9093': kafka.secured,
          'collector:4318': `127.0.0.1:${collector.address().port}`,
        });
        await containers.complete(containersOf('Job')[0]);
        const env = {
          OUTLAY_PORT: '4100',
          OUTLAY_SIMULATOR_WEBHOOK_URL: 'http://outlay-gateway:8080/webhooks/paypal',
        };
        await containers.serve([
          ...containersOf('Deployment'),
          { name: 'simulator', args: ['serve', 'paypal-simulator'], env, probe: '/healthz' },
        ]);
      }, SLOW_MS);

      afterAll(async () => {
        await containers?.stop();
        await Promise.all([postgres?.stop(), kafka?.stop()]);
        collector?.close().closeAllConnections();
      });

      it(
        'pays, in one trace from the request through Kafka to PayPal',
        async () => {
          const traceId = randomBytes(16).toString('hex');
          await expectPaymentGoesThrough(adminAt(containers.addresses['outlay-gateway:8080'], secrets), {
            traceparent: `00-${traceId}-00f067aa0ba902b7-01`,
          });
          const childOf = (parent) =>
            spans.find((span) => span.traceId === traceId && span.parentSpanId === parent?.spanId);
          await eventually(() => {
            const request = childOf({ spanId: '00f067aa0ba902b7' });
            const path = [request, childOf(request), childOf(childOf(request))];
            expect(path.map((span) => span?.service)).toEqual([
              'outlay-gateway',
              'outlay-mandate-policy',
              'outlay-payment-executor',
            ]);
          });
        },
        SLOW_MS,
      );

      it('logs JSON, and has every metric that the alerts and the dashboard name', async () => {
        for (const line of containers.children.flatMap(({ output }) => output.trim().split('\n')))
          expect(JSON.parse(line)).toHaveProperty('msg');
        const served = await Promise.all(
          SERVICES.map((service) =>
            new Api(`http://${containers.addresses[`outlay-${service}:9090`]}`).must('GET', '/metrics'),
          ),
        );
        const named = ['alerts.yaml', 'dashboard.json'].flatMap((file) =>
          readFileSync(join(CHART, 'files', file), 'utf8').match(/\b(outlay|process)_\w+/g),
        );
        expect(
          named.filter((metric) => !new RegExp(`^${metric}\\{.*\\} \\d`, 'm').test(served.join('\n'))),
        ).toEqual([]);
      });

      it("keeps each service's role to its own schema, over TLS, and only mandate-policy writing approvals", async () => {
        const database = postgres.url.replace(/postgres$/, 'outlay');
        const sessions = await queryOnce(
          database,
          `SELECT DISTINCT usename, ssl FROM pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE usename LIKE 'outlay%'`,
        );
        expect(sessions.map(({ ssl }) => ssl)).toEqual(Array(5).fill(true));
        await expect(
          queryOnce(database, 'SET ROLE outlay_gateway; SELECT FROM mandate_policy.budgets'),
        ).rejects.toThrow('permission denied');
        for (const service of SERVICES.filter((name) => name !== 'mandate-policy')) {
          await expect(kafka.publishAs(service, 'outlay.decisions.approved')).rejects.toThrow(/authoriz/i);
        }
      });

      it('fails liveness when a consumer cannot log in', async () => {
        writeFileSync(join(secrets, 'ledger/kafka-password'), 'wrong');
        const ledger = containers.children.find(({ args }) => args[1] === 'ledger');
        await ledger.kill();
        ledger.launch();
        const probe = new Api(`http://${containers.addresses['outlay-ledger:8080']}`);
        await eventually(async () =>
          expect((await probe.get('/healthz')).body).toMatchObject({
            status: 503,
            detail: expect.stringContaining('consumer'),
          }),
        );
      });
    },
  );

  describeWith({ ...programs('docker-compose'), ...LOCAL_SERVERS })('as the compose file runs it', () => {
    let postgres, kafka, containers;
    afterAll(async () => {
      await containers?.stop();
      await Promise.all([postgres?.stop(), kafka?.stop()]);
    });

    it(
      'is accepted by docker-compose, and pays',
      async () => {
        const { services } = JSON.parse(
          await mustRun('docker-compose', ['config', '--format', 'json'], { cwd: PROJECT_ROOT }),
        );
        const home = join(folder, 'compose');
        const containerOf = (name) => ({
          name,
          args: services[name].command,
          env: services[name].environment,
          mounts: Object.fromEntries(
            services[name].volumes.map(({ target }) => [target, join(home, target)]),
          ),
          probe: services[name].healthcheck?.test.at(-1).match(/\/\w+z/)[0],
        });
        [postgres, kafka] = await Promise.all([startLocalPostgres(), startLocalKafka()]);
        containers = new Containers(outlay, {
          'postgres:5432': new URL(postgres.url).host,
          'kafka:9092': kafka.brokers,
        });
        await containers.complete(containerOf('init'));
        const { POSTGRES_DB, POSTGRES_PASSWORD_FILE } = services.postgres.environment;
        await queryOnce(postgres.url, `CREATE DATABASE ${POSTGRES_DB}`);
        await queryOnce(
          postgres.url,
          `ALTER ROLE postgres PASSWORD '${readFileSync(join(home, POSTGRES_PASSWORD_FILE))}'`,
        );
        await containers.complete(containerOf('migrate'));
        await containers.serve([...SERVICES, 'paypal-simulator'].map(containerOf));
        await expectPaymentGoesThrough(adminAt(containers.addresses['gateway:8080'], join(home, 'secrets')));
      },
      SLOW_MS,
    );
  });
});
