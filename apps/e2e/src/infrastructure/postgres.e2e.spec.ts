import { join } from 'node:path';
import { SERVICES } from '#contracts';
import {
  describeWith,
  eventually,
  objectionsIn,
  PGBOUNCER,
  postgresProgram,
  PROJECT_ROOT,
  queryOnce,
  ReplicatedPostgres,
  runOutlay,
  ServeAll,
  startPgBouncer,
  TEST_POSTGRES,
  until,
  type Check,
  type PgBouncer,
  type Settings,
} from '#testing';
import { rolePasswordsIn, SESSION_MODE, TRANSACTION_MODE } from './pooling.fixture.js';

const SCHEMAS = SERVICES.map((service) => service.replace('-', '_'));
const MODES = { session: SESSION_MODE, transaction: TRANSACTION_MODE };

for (const [mode, settings] of Object.entries(MODES))
  describeWith({ Postgres: TEST_POSTGRES, PgBouncer: PGBOUNCER })(
    `with no superuser, behind PgBouncer in ${mode} mode`,
    () => {
      let outlay: ServeAll;
      let bouncer: PgBouncer;
      let databaseUrl: string;

      beforeAll(async () => {
        outlay = await ServeAll.install();
        const { name, url } = outlay.scratch;
        databaseUrl = `${url}_own`;
        await outlay.sql(`CREATE ROLE ${name}_admin LOGIN CREATEROLE CREATEDB PASSWORD 'admin'`);
        const admin = Object.assign(new URL(url), { username: `${name}_admin`, password: 'admin' }).href;
        const { sql, ownerSql } = outlay.initialised;
        for (const statement of [sql, ...ownerSql, `REVOKE CONNECT ON DATABASE ${name}_own FROM PUBLIC`])
          await queryOnce(admin, statement);

        bouncer = await startPgBouncer(url, rolePasswordsIn(outlay.folder, `${name}_`), settings);
        outlay.settings.OUTLAY_DATABASE_URL = `postgres://${bouncer.host}/${name}_own`;
      });

      afterAll(async () => {
        await outlay?.stop();
        await bouncer?.stop();
      });

      it('migrates, twice at once, and makes nothing outside its schemas', async () => {
        const runs = await Promise.all([1, 2].map(() => outlay.beside(['migrate', '--single-process'])));
        expect(runs).toMatchObject(Array(2).fill({ status: 0, stderr: '' }));
        const used = await queryOnce<{ nspname: string }>(
          databaseUrl,
          `SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_)'
           AND oid IN (SELECT relnamespace FROM pg_class UNION SELECT pronamespace FROM pg_proc)`,
        );
        expect(used.map(({ nspname }) => nspname).sort()).toEqual(['bus', ...SCHEMAS].sort());
      });

      it('answers every payment, holds the cap, and reads back', async () => {
        await outlay.start();
        // Each takes 12.75 with its fee.
        const agent = await outlay.newAgent({ maxTotal: '318.75' });
        const answers: number[] = [];
        for (let wave = 0; wave < 5; wave++)
          answers.push(
            ...(await Promise.all(Array.from({ length: 6 }, async () => (await agent.pay('12.50')).status))),
          );
        expect(answers.sort()).toEqual([...Array(25).fill(201), ...Array(5).fill(403)]);
        await eventually(async () => expect(await agent.budget()).toMatchObject({ spent: '312.50' }));
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(25);
        expect(await outlay.admin.must('GET', '/v1/payments?status=paid')).toHaveProperty('items.length', 25);
        for (const path of [
          '/v1/keys',
          '/v1/mandates',
          '/v1/payees?search=book',
          '/v1/reconciliation/findings',
          '/v1/events',
        ])
          expect([path, (await outlay.admin.get(path)).status]).toEqual([path, 200]);
        expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
        expect(await outlay.beside(['rebuild', 'mandate-policy'])).toMatchObject({ status: 0 });
        expect(await agent.budget()).toMatchObject({ spent: '312.50' });
        expect(objectionsIn(await outlay.doctor([]))).toEqual([]);
        expect(outlay.logs()).not.toMatch(/"level":"(warn|error)"/);
      });
    },
  );

describeWith({ 'Postgres binaries': postgresProgram('initdb') })(
  'outlay doctor, as a role without privileges',
  () => {
    let postgres: ReplicatedPostgres;
    beforeAll(async () => {
      postgres = await ReplicatedPostgres.start();
      await queryOnce(postgres.url, `CREATE ROLE plain LOGIN PASSWORD 'plain'`);
    });
    afterAll(() => postgres?.stop());

    async function findings(settings: Settings = {}): Promise<string[]> {
      const url = Object.assign(new URL(postgres.url), { username: 'plain', password: 'plain' }).href;
      const { stdout } = await runOutlay(['doctor', 'ledger', '--json'], {
        OUTLAY_DATABASE_URL: url,
        ...settings,
      });
      const { checks } = JSON.parse(stdout) as { checks: Check[] };
      return checks
        .filter(({ check }) => /replication|clock/.test(check))
        .map(({ status, detail }) => `${status} ${detail}`);
    }

    it('reports asynchronous replication and a skewed clock, and neither once they are fixed', async () => {
      const skewed = `--import ${join(PROJECT_ROOT, 'libs/testing/dist/outlay/skewed-clock.js')}?-600000`;
      expect(await findings({ NODE_OPTIONS: skewed })).toEqual([
        expect.stringMatching(/^warning Replication is asynchronous/),
        expect.stringMatching(/^failed It is \d+ seconds behind/),
      ]);
      await queryOnce(postgres.url, `ALTER SYSTEM SET synchronous_standby_names = '*'`);
      await queryOnce(postgres.url, 'SELECT pg_reload_conf()');
      await until(
        async () =>
          (await queryOnce(postgres.url, `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`))
            .length > 0,
      );
      expect(await findings()).toEqual(['ok Commits wait for *.', "ok It agrees with the database's."]);
    });
  },
);
