import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  describeWith,
  eventually,
  Litewitness,
  needsLitewitness,
  SeparateOutlay,
  storedEvents,
  TEST_KAFKA,
  TEST_POSTGRES,
  until,
} from '#testing';

describeWith({ Postgres: TEST_POSTGRES, Kafka: TEST_KAFKA, ...needsLitewitness() })('witnesses', () => {
  let outlay, agent, north, south;

  beforeAll(async () => {
    [north, south] = await Promise.all(
      ['north.example/w', 'south.example/w'].map((name) => Litewitness.start(name)),
    );
    const ledger = {
      OUTLAY_LEDGER_WITNESSES: `${north.url} ${north.key}, ${south.url}/`,
      OUTLAY_LEDGER_ANCHOR: undefined,
    };
    outlay = await SeparateOutlay.start({ processes: [], replicas: { ledger: 2 }, settingsOf: { ledger } });
    await Promise.all([north, south].map((witness) => witness.follow(outlay.access.ledgerKey)));
    agent = await outlay.newAgent();
  }, 180_000);
  afterAll(() => Promise.all([outlay?.stop(), north?.stop(), south?.stop()]));

  const path = (name) => join(outlay.folder, name);
  const get = (route) => outlay.admin.must('GET', route);
  const exported = async (name) =>
    writeFileSync(path(name), (await outlay.admin.get('/v1/ledger/export')).bytes);
  const both = () => ['--key', outlay.access.ledgerKey, '--witness', north.key, '--witness', south.key];
  async function report(...args) {
    const { status, stdout } = await outlay.run(...args, ...both(), '--json');
    return { status, ...JSON.parse(stdout) };
  }
  const alerts = async () => (await storedEvents(outlay, 'ledger')).map(({ event }) => event);

  it('cosign an honest ledger, in exports, bundles and closes', async () => {
    const { id } = (await agent.pay('6.40', {}, { wait: 30 })).body;
    await eventually(async () => {
      await exported('honest');
      const { status, records, witnessed } = await report('verify', path('honest'));
      expect({ status, witnessed }).toMatchObject({ status: 0, witnessed: { quorum: 2, records } });
    });
    expect((await outlay.run('verify', path('honest'), ...both())).stdout).toMatch(
      /Witnessed by 2 of 2 up to record \d+, at 20/,
    );
    await outlay.run('trace', id, '--bundle', path('bundle'));
    expect(await report('verify', path('bundle'))).toMatchObject({ status: 0, witnessed: { quorum: 2 } });
    expect(await report('audit', '--state', path('state'))).toMatchObject({
      status: 0,
      witnessed: { at: expect.any(String) },
    });
    const close = await outlay.admin.must('POST', '/v1/reconciliation/closes', {
      from: '2025-01-01',
      to: '2025-01-31',
    });
    expect(close.checkpoint).toMatch(/— north\.example\/w /);

    writeFileSync(path('close'), close.checkpoint);
    await exported('later');
    for (const args of [[path('bundle')], [path('later'), '--checkpoint', path('close')]])
      expect((await outlay.run('verify', ...args, '--key', outlay.access.ledgerKey)).stdout).toMatch(
        /^INTACT/,
      );
  });

  it('are not believed once a cosignature is altered or left out', async () => {
    const honest = readFileSync(path('honest'), 'utf8');
    writeFileSync(path('stripped'), honest.replaceAll(/— south[^\\]*\\n/g, ''));
    writeFileSync(
      path('redated'),
      honest.replaceAll(
        /(— south\S* .{13})(.)/g,
        (_all, start, digit) => start + (digit === 'A' ? 'B' : 'A'),
      ),
    );
    expect(await report('verify', path('stripped'))).toMatchObject({
      status: 1,
      faults: [{ kind: 'witness' }],
    });
    expect(await report('verify', path('stripped'), '--quorum', '1')).toMatchObject({ status: 0 });
    expect(await report('verify', path('redated'), '--quorum', '1')).toMatchObject({ status: 1 });
    for (const misuse of [
      ['--quorum', '3'],
      ['--witness', north.key, '--quorum', '3'],
      ['--witness', outlay.access.ledgerKey],
    ])
      expect((await outlay.run('verify', path('honest'), ...both(), ...misuse)).status).toBe(2);
  });

  it('hold nothing up while one hangs, raise an alert, and catch up', async () => {
    south.server.signal('SIGSTOP');
    expect((await agent.pay('1.00', {}, { wait: 30 })).body.status).toBe('paid');
    await eventually(
      async () =>
        expect(await alerts()).toMatchObject([
          { type: 'outlay.ledger.witness-failed.v1', data: { witness: south.url } },
        ]),
      60_000,
    );
    expect(await outlay.replica('ledger').metrics()).toMatch(/^outlay_ledger_witnesses_failing\S* 1$/m);
    expect(await get('/v1/ledger/verify')).toMatchObject({ intact: true });
    await exported('partly');
    const [byBoth, byOne] = [
      await report('verify', path('partly')),
      await report('verify', path('partly'), '--quorum', '1'),
    ];
    expect([byBoth.status, byOne.status]).toEqual([0, 0]);
    expect(byBoth.witnessed.records).toBeLessThan(byOne.witnessed.records);
    south.server.signal('SIGCONT');
    await eventually(async () =>
      expect((await report('audit', '--state', path('state'))).witnessed.records).toBeGreaterThanOrEqual(
        byOne.records,
      ),
    );
  });

  it('refuse a ledger that was rewritten and signed again, which is a fault', async () => {
    const cosigned = (await get('/v1/ledger/cosigned')).items;
    const ledgers = outlay.replicasOf('ledger');
    await Promise.all(ledgers.map((replica) => replica.stop()));
    // The operator drops the history, and has the ledger's own key sign a longer one.
    await outlay.sql(
      'TRUNCATE ledger.record_batches, ledger.checkpoints, ledger.cosignatures, ledger.last_pass',
    );
    for (let count = Number(cosigned.at(-1).split('\n')[1]) + 10; count > 0; count--)
      await agent.pay('99.00');
    await ledgers[0].start();
    await until(async () => (await alerts()).some(({ data }) => data.kind === 'witness'), {
      timeoutMs: 60_000,
    });
    expect((await get('/v1/ledger/verify')).faults).toContainEqual({
      kind: 'witness',
      message: expect.stringContaining(north.url),
    });

    await exported('rewritten');
    const chainOnly = (name) => report('verify', path(name), '--chain-only', '--quorum', '1');
    expect(await chainOnly('rewritten')).toMatchObject({ status: 1, faults: [{ kind: 'witness' }] });
    const lines = readFileSync(path('rewritten'), 'utf8').trimEnd().split('\n');
    writeFileSync(
      path('borrowed'),
      lines.with(-1, JSON.stringify({ ...JSON.parse(lines.at(-1)), earlier: cosigned })).join('\n'),
    );
    expect((await chainOnly('borrowed')).faults).toContainEqual(
      expect.objectContaining({ kind: 'resigned' }),
    );
    expect((await report('audit', '--state', path('new-state'), '--quorum', '1')).status).toBe(1);
  }, 120_000);
});
