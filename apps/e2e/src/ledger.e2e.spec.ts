import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LedgerVerification, Payment, Trace } from '#contracts';
import {
  describeIn,
  eventually,
  runOutlay,
  SeparateOutlay,
  startOutlay,
  until,
  type Agent,
  type Outlay,
} from '#testing';
import { mustRun, postgresProgram } from '#testing';

const text = {
  reasoning: 'Anna Example asked for paper.\n\u001b[2JDecision',
  evidence: [{ source: 'https://shop.example.com/paper', text: 'The Corner Bookshop: a ream, 6.40 EUR' }],
};

async function saveExport(
  outlay: Outlay,
  name: string,
  change = (content: string) => content,
): Promise<string> {
  const path = join(outlay.folder, name);
  writeFileSync(path, change(await outlay.admin.must<string>('GET', '/v1/ledger/export')));
  return path;
}

const verifyOnline = (outlay: Outlay) => outlay.admin.must<LedgerVerification>('GET', '/v1/ledger/verify');
const verify = (outlay: Outlay, ...args: string[]) =>
  runOutlay(['verify', ...args, '--key', outlay.access.ledgerKey]);
const audit = (outlay: Outlay, state: string) =>
  outlay.run('audit', '--key', outlay.access.ledgerKey, '--state', state);

describe('the ledger, as an auditor uses it', () => {
  let outlay: Outlay;
  let agent: Agent;
  let paid: Payment;
  const trace = (reference: string) => outlay.admin.must<Trace>('GET', `/v1/trace/${reference}`);

  beforeAll(async () => {
    outlay = await startOutlay();
    agent = await outlay.newAgent({
      approvalAbove: '20.00',
      limits: [{ period: 'day', maxAmount: '90.00' }],
    });
    paid = (await agent.pay('6.40', text, { wait: 30 })).body;
  });
  afterAll(() => outlay.stop());

  it('traces a payment from each of its references, straight after the answer', async () => {
    expect(paid.references.length).toBeGreaterThan(1);
    for (const reference of [paid.id, ...paid.references]) {
      expect(await trace(reference)).toMatchObject({
        ...text,
        paymentId: paid.id,
        status: 'paid',
        textVerified: true,
        terms: { maxPerPayment: '40.00' },
        budget: { remaining: '100.00' },
        attempts: [{ data: { attempt: 1 } }],
        proof: { verified: true },
      });
    }
  });

  it('traces every breach of a refusal, the approver of a hold, and a dry run', async () => {
    const denied = (await agent.pay('89.90', { intent: 'gift' })).body;
    expect((await trace(denied.id)).decision?.breaches.map(({ rule }) => rule)).toEqual([
      'amount',
      'amount',
      'intent',
    ]);
    const held = (await agent.pay('25.00')).body;
    await (
      await outlay.keyFor('approver', 'anna')
    ).must('POST', `/v1/payments/${held.id}/approve`, { note: 'Fine.' });
    expect((await trace(held.id)).review).toMatchObject({
      approved: true,
      by: { name: 'anna' },
      note: 'Fine.',
    });
    const check = await agent.api.must<{ id: string }>('POST', '/v1/checks', agent.proposal('1.00'));
    expect(await trace(check.id)).toMatchObject({ paymentId: null, decision: { verdict: 'ALLOW' } });
  });

  it('shows an agent its own payments and nothing else', async () => {
    const other = await outlay.keyFor('agent');
    expect((await agent.api.get(`/v1/trace/${paid.id}`)).status).toBe(200);
    const [foreign, unknown] = await Promise.all([
      other.get(`/v1/trace/${paid.id}`),
      other.get('/v1/trace/nothing'),
    ]);
    expect([foreign.status, foreign.body]).toEqual([404, unknown.body]);
    expect((await agent.api.get('/v1/ledger/export')).status).toBe(403);
  });

  it("prints a trace with the agent's text kept as text, and writes a bundle that verifies offline", async () => {
    const bundle = join(outlay.folder, 'bundle.jsonl');
    const { status, stdout } = await outlay.run('trace', paid.references[0]!, '--bundle', bundle);
    expect([status, stdout]).toEqual([0, expect.stringContaining('| The Corner Bookshop: a ream, 6.40 EUR')]);
    expect(stdout).not.toContain('\u001b');
    expect((await verify(outlay, bundle)).status).toBe(0);
    writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('Anna Example', 'Bert Example'));
    expect(await verify(outlay, bundle)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('line 1: [text]'),
    });
  });

  it('verifies an export that passed through Windows, and names an edited line', async () => {
    const path = await saveExport(
      outlay,
      'ledger.jsonl',
      (content) => `\ufeff${content.replaceAll('\n', '\r\n')}`,
    );
    expect(await verify(outlay, path)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^INTACT/) });
    const content = readFileSync(path, 'utf8');
    const line = content.slice(0, content.indexOf('"6.40"')).split('\n').length;
    writeFileSync(path, content.replace('"6.40"', '"0.40"'));
    expect(await verify(outlay, path)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(`line ${line}: [edited]`),
    });
    const fromInput = await runOutlay(
      ['verify', '-', '--json', '--key', outlay.access.ledgerKey],
      {},
      content.slice(0, -200),
    );
    expect([fromInput.status, JSON.parse(fromInput.stdout).faults[0].kind]).toEqual([1, 'truncated']);
  });

  it('exits 2, naming the cause, on misuse', async () => {
    const unrelated = await saveExport(outlay, 'unrelated.csv', () => 'Date,Amount\n');
    const misuses = await Promise.all([
      verify(outlay, unrelated),
      verify(outlay, join(outlay.folder, 'absent')),
      verify(outlay, unrelated, '--checkpoint', unrelated),
      runOutlay(['verify', unrelated, '--key', 'nonsense']),
      runOutlay(['verify', unrelated]),
    ]);
    expect(misuses).toMatchObject(
      ['not a ledger export', 'absent', 'not a signed note', 'not a verifier key', '--key'].map((cause) => ({
        status: 2,
        stderr: expect.stringContaining(cause),
      })),
    );
  });

  it('lets an outsider follow the log, whose checkpoint then exposes an older export', async () => {
    const state = join(outlay.folder, 'audit.txt');
    const older = await saveExport(outlay, 'older.jsonl');
    expect((await audit(outlay, state)).status).toBe(0);
    await trace((await agent.pay('1.00')).body.id);
    expect(await audit(outlay, state)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('only grown'),
    });
    expect(
      (await verify(outlay, await saveExport(outlay, 'newer.jsonl'), '--checkpoint', state)).status,
    ).toBe(0);
    for (const evidence of [
      ['--checkpoint', state],
      ['--anchor', join(outlay.folder, 'data', 'anchor')],
    ])
      expect(await verify(outlay, older, ...evidence)).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('[truncated]'),
      });
  });

  it("answers a NUL or a lone surrogate clearly, while the batch's other 48 reach the ledger", async () => {
    const reasonings = Array.from(
      { length: 50 },
      (_, at) => ({ 10: 'a\u0000b', 20: 'a\ud800b' })[at] ?? 'Paper.',
    );
    const answers = await Promise.all(reasonings.map((reasoning) => agent.pay('0.01', { reasoning })));
    const refused = answers.filter(({ status }) => status !== 201);
    expect(refused).toMatchObject(Array(2).fill({ status: 400, body: { errors: [{ field: 'reasoning' }] } }));
    await eventually(async () => {
      const exported = await outlay.admin.must<string>('GET', '/v1/ledger/export');
      expect(answers.filter(({ body }) => exported.includes(`"paymentId":"${body.id}"`))).toHaveLength(48);
    });
  });

  it('still verifies after an erasure, which it records', async () => {
    await outlay.admin.must('POST', `/v1/payments/${paid.id}/erase`, { reason: 'Asked for.' });
    await eventually(async () => {
      const found = await trace(paid.id);
      expect(found).toMatchObject({ erased: true, reasoning: null, evidence: [], proof: { verified: true } });
      expect(found.events.map(({ type }) => type)).toContain('outlay.evidence.erased.v1');
    });
    const bundle = join(outlay.folder, 'erased.jsonl');
    await outlay.run('trace', paid.id, '--bundle', bundle);
    expect(await verify(outlay, bundle)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('erased'),
    });
    expect((await verifyOnline(outlay)).faults).toEqual([]);
    expect(await outlay.admin.must('GET', '/v1/ledger/export')).not.toContain('Anna Example');
  });
});

describeIn('separate')('a ledger restored from a dump, on Kafka', () => {
  let outlay: SeparateOutlay;
  beforeAll(async () => void (outlay = await SeparateOutlay.start({ processes: [] })), 180_000);
  afterAll(() => outlay.stop());

  /** Pays, and waits until the ledger has the outcome. */
  async function pay(agent: Agent): Promise<void> {
    const { id } = (await agent.pay('1.00', {}, { wait: 30 })).body;
    await until(async () => (await outlay.admin.must<Trace>('GET', `/v1/trace/${id}`)).status === 'paid');
  }

  async function restoreAndRecover(dump: string, ...options: string[]): Promise<void> {
    const ledger = outlay.replica('ledger');
    await ledger.stop();
    await outlay.sql('DROP SCHEMA ledger CASCADE');
    await mustRun(postgresProgram('pg_restore')!, ['--dbname', outlay.database!.url, dump]);
    ledger.launch();
    await until(() => ledger.output.includes('outlay recover ledger'));
    expect(await outlay.runAs('ledger', 'recover', 'ledger', ...options)).toMatchObject({ status: 0 });
    await eventually(async () =>
      expect(await ledger.metrics()).toMatch(/^outlay_ledger_waiting_events\S* 0$/m),
    );
  }

  it('does not fork with an anchor or an export, and with neither is caught by an auditor', async () => {
    const [dump, state] = [join(outlay.folder, 'ledger.dump'), join(outlay.folder, 'audit.txt')];
    const agent = await outlay.newAgent();
    await pay(agent);
    await mustRun(postgresProgram('pg_dump')!, [
      '-Fc',
      '--schema',
      'ledger',
      '--file',
      dump,
      outlay.database!.url,
    ]);
    for (let count = 0; count < 3; count++) await pay(agent);
    expect([(await audit(outlay, state)).status, existsSync(state)]).toEqual([0, true]);

    await restoreAndRecover(dump);
    await pay(agent);
    expect((await verifyOnline(outlay)).faults).toEqual([]);
    expect((await audit(outlay, state)).status).toBe(0);

    outlay.replica('ledger').settings.OUTLAY_LEDGER_ANCHOR = undefined;
    await restoreAndRecover(dump, '--from', await saveExport(outlay, 'ledger.jsonl'));
    await pay(agent);
    expect((await audit(outlay, state)).status).toBe(0);

    const kept = readFileSync(state, 'utf8');
    await restoreAndRecover(dump);
    for (let count = 0; count < 2; count++) await pay(agent);
    expect((await verifyOnline(outlay)).faults).toEqual([]);
    expect(await audit(outlay, state)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('two histories'),
    });
    expect(readFileSync(state, 'utf8')).toBe(kept);
  }, 180_000);
});
