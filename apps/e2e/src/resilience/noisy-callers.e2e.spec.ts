import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';
import {
  Api,
  describeIn,
  eventually,
  SeparateOutlay,
  SETTABLE_CLOCK,
  settingClock,
  storedEvents,
  until,
} from '#testing';
import { exportedEvents } from '../ledger-export.fixture.js';
import { driftSession } from './drift.fixture.js';

const RATE = 500;
const DAILY_BYTES = 4_000_000;
const MIB = 2 ** 20;
const SIGNED = ['transmission-id', 'transmission-time', 'transmission-sig', 'cert-url'].map(
  (name) => `paypal-${name}: x`,
);

describeIn('separate')('one caller against the rest', () => {
  let outlay: SeparateOutlay;

  beforeAll(async () => {
    outlay = await SeparateOutlay.start({
      processes: ['mandate-policy'],
      settings: { OUTLAY_RATE_PER_SECOND: String(RATE), OUTLAY_AGENT_BYTES_PER_DAY: String(DAILY_BYTES) },
    });
  }, 180_000);
  afterAll(() => outlay?.stop());

  async function revokedAgent() {
    const agent = await outlay.newAgent();
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/revoke`);
    return agent;
  }

  async function expectOthersServed() {
    expect((await (await outlay.newAgent()).pay('1.00', {}, { wait: 60 })).body.status).toBe('paid');
    await outlay.admin.must('POST', '/v1/freeze', { reason: 'A drill' });
    await outlay.admin.must('POST', '/v1/unfreeze');
  }

  describe('checks', () => {
    it('are charged to the rate by action', async () => {
      const noisy = await revokedAgent();
      const startedAt = Date.now();
      const flood = Promise.all(Array.from({ length: 40 }, () => driftSession(noisy.api, 1_000)));
      await expectOthersServed();
      const answers = await flood;
      const judged = 1_000 * answers.filter(({ isJudged }) => isJudged).length;
      expect(judged).toBeGreaterThan(0);
      expect(judged).toBeLessThanOrEqual(RATE * (2 + (Date.now() - startedAt) / 1_000));
      expect(answers.filter(({ isJudged, text }) => !isJudged && !text.includes('Wait, then'))).toEqual([]);
    });

    it('are passed by an approval on their way to the broker, and arrive all the same', async () => {
      const [noisy, bystander] = [await revokedAgent(), await outlay.newAgent()];
      await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
      const relayStopper = new pg.Client(outlay.database.url);
      await relayStopper.connect();
      await relayStopper.query('BEGIN; LOCK TABLE mandate_policy.leases');
      expect((await driftSession(noisy.api, 900)).isJudged).toBe(true);
      const payment = (await bystander.pay('1.00')).body;
      await outlay.sql(`CREATE TABLE public.published (seq bigint, nth serial, tx xid8 DEFAULT pg_current_xact_id());
        CREATE FUNCTION public.note_published() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS
          $$ BEGIN INSERT INTO public.published (seq) VALUES (OLD.seq); RETURN NULL; END $$;
        CREATE TRIGGER note AFTER DELETE ON mandate_policy.outbox FOR EACH ROW EXECUTE FUNCTION public.note_published()`);
      await relayStopper.end();

      expect((await bystander.api.must('GET', `/v1/payments/${payment.id}?wait=60`)).status).toBe('paid');
      await eventually(async () =>
        expect(await exportedEvents(outlay, 'check.inline-recorded', noisy)).toHaveLength(900),
      );
      const firstBatch = await storedEvents(
        outlay,
        'mandate_policy',
        'public.published JOIN mandate_policy.events USING (seq) WHERE tx = (SELECT tx FROM public.published ORDER BY nth LIMIT 1)',
      );
      expect(firstBatch.length).toBeLessThan(900);
      expect(firstBatch.map(({ event }) => event.type)).toContain('outlay.payment.approved.v3');
    });
  });

  describe('stored text', () => {
    const evidence = () => ({ evidence: [{ source: 'page', text: randomBytes(125_000).toString('hex') }] });

    it("is bounded by the day: refusals are then recorded by hash, then slowed, and others' is kept", async () => {
      const noisy = await revokedAgent();
      const answers = [];
      while (answers.at(-1)?.status !== 429 && answers.length < 100)
        answers.push(await noisy.pay('1.00', evidence()));
      expect(answers.at(-1).body.detail).toContain("today's storage");
      const denials = answers.filter(({ status }) => status === 403).map(({ body }) => body.id);
      const [{ bytes }] = await outlay.sql(
        'SELECT sum(octet_length(content))::int AS bytes FROM mandate_policy.proposal_texts WHERE payment_id = ANY($1)',
        [denials],
      );
      expect(bytes).toBeGreaterThan(DAILY_BYTES - 300_000);
      expect(bytes).toBeLessThan(DAILY_BYTES + 300_000);
      await eventually(async () =>
        expect(await outlay.admin.must('GET', `/v1/trace/${denials.at(-1)}`)).toMatchObject({
          textNotKept: true,
          decision: { verdict: 'DENY', evidenceHash: expect.any(String) },
        }),
      );
      expect((await outlay.run('trace', denials.at(-1))).stdout).toContain('was not kept');

      const { id } = (await (await outlay.newAgent()).pay('1.00', evidence())).body;
      expect((await outlay.admin.must('GET', `/v1/payments/${id}/text`)).evidence).toHaveLength(1);

      const policy = outlay.replica('mandate-policy');
      await until(async () => {
        const used = await outlay.sql('SELECT FROM mandate_policy.storage_use WHERE bytes >= $1', [
          2 * DAILY_BYTES,
        ]);
        return used.length > 0;
      });
      await policy.kill();
      await policy.start();
      await eventually(async () => expect((await noisy.pay('1.00')).status).toBe(429), 5_000);
    });

    it('is erased on the record once it is old, unless its payment is held', async () => {
      const [agent, policy] = [
        await outlay.newAgent({ approvalAbove: '5.00' }),
        outlay.replica('mandate-policy'),
      ];
      const recent = (await agent.pay('1.00', { reasoning: 'Recent' })).body;
      const settings = { ...policy.settings };

      await policy.kill();
      await outlay.sql(`${SETTABLE_CLOCK}; ${settingClock(-2 * 86_400_000)}`);
      policy.settings.OUTLAY_HOLD_SECONDS = String(5 * 86_400);
      await policy.start();
      const old = (await agent.pay('99.00', { reasoning: 'Old' })).body;
      const held = (await agent.pay('6.00', { reasoning: 'Held' })).body;
      await policy.kill();
      await outlay.sql(settingClock(0));
      Object.assign(policy.settings, settings, { OUTLAY_TEXT_RETENTION_DAYS: '1' });
      await policy.start();

      await eventually(async () =>
        expect(await exportedEvents(outlay, 'evidence.erased')).toMatchObject([
          { data: { paymentId: old.id } },
        ]),
      );
      const texts = [recent, old, held].map(({ id }) => outlay.admin.must('GET', `/v1/payments/${id}/text`));
      expect((await Promise.all(texts)).map(({ reasoning }) => reasoning)).toEqual(['Recent', null, 'Held']);
    });

    it('fails readiness while the database takes no writes', async () => {
      const probe = new Api(outlay.replica('mandate-policy').url);
      await outlay.sql(`CREATE FUNCTION public.full_disk() RETURNS trigger LANGUAGE plpgsql AS
          $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
        CREATE TRIGGER full_disk BEFORE INSERT ON mandate_policy.write_probe EXECUTE FUNCTION public.full_disk()`);
      await eventually(async () =>
        expect((await probe.get('/readyz')).body.detail).toContain('No space left'),
      );
      await outlay.sql('DROP FUNCTION public.full_disk CASCADE');
      expect((await probe.get('/readyz')).status).toBe(200);
    });
  });

  describe('large bodies', () => {
    /** Announces a 1 MiB body and sends none of it. `status` stays undefined while the gateway waits for it. */
    function announce(path, headers = []) {
      const socket = connect(Number(new URL(outlay.access.url).port), '127.0.0.1').on(
        'error',
        () => undefined,
      );
      socket.write(
        [`POST ${path} HTTP/1.1`, 'host: outlay', `content-length: ${MIB}`, ...headers, '\r\n'].join('\r\n'),
      );
      const call = { socket, status: undefined, answered: undefined };
      call.answered = once(socket, 'data').then(
        ([data]) => (call.status = Number(String(data).split(' ')[1])),
        String,
      );
      return call;
    }

    it.each([
      ['/webhooks/paypal', 400],
      ['/v1/payments', 401],
      ['/mcp', 401],
      ['/nowhere', 404],
    ])("are refused on a stranger's headers at %s", async (path, status) => {
      const call = announce(path, ['content-type: application/json']);
      expect(await call.answered).toBe(status);
      call.socket.destroy();
    });

    it('are held a few at a time, keep nobody else out, and give their room back', async () => {
      const agent = await outlay.newAgent();
      for (const [path, headers, mayHold] of [
        ['/webhooks/paypal', SIGNED, 8],
        ['/v1/payments', [`authorization: Bearer ${agent.api.key}`], 32],
        ['/webhooks/paypal', SIGNED, 8],
      ]) {
        const calls = Array.from({ length: 100 }, () => announce(path, headers));
        const statuses = () => calls.flatMap(({ status }) => status ?? []);
        await eventually(() => expect(statuses()).toEqual(Array(100 - mayHold).fill(429)));
        await expectOthersServed();
        expect(statuses()).toHaveLength(100 - mayHold);
        for (const { socket } of calls) socket.destroy();
      }
      expect(
        (await agent.pay('1.00', { evidence: [{ source: 'page', text: 'x'.repeat(200_000) }] })).status,
      ).toBe(201);
    });
  });
});
