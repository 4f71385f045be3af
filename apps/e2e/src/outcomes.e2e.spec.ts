import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import pg from 'pg';
import { OutlayClient } from '#client';
import { canonicalJson, sha256Hex } from '#signing';
import {
  Child,
  describeIn,
  eventually,
  officeTerms,
  PROJECT_ROOT,
  startOutlay,
  until,
  type Outlay,
} from '#testing';
import { suppliedAgent, supplier, unique } from './directory.fixture.js';

const REFUNDS = { payees: [{ id: 'customers', name: 'Customers', rail: 'refund', anyCapture: true }] };

describeIn('postgres')('an agent', () => {
  let outlay: Outlay;
  beforeAll(async () => {
    outlay = await startOutlay({ mode: 'postgres' });
  });
  afterAll(() => outlay?.stop());

  const clientOf = ({ api }) => new OutlayClient({ url: api.url, key: api.key });
  const callTool = async ({ api }, name, args, path = '/mcp') =>
    (
      await api.must('POST', path, {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name, arguments: args },
      })
    ).result;

  describe('that follows events', () => {
    it('sees each change of its own payments in order, and can withdraw a hold', async () => {
      const [agent, other] = [await outlay.newAgent({ approvalAbove: '10.00' }), await outlay.newAgent()];
      const [client, task] = [clientOf(agent), await agent.openTask()];
      const held = (await task.pay('11.00')).body;
      expect((await other.api.post(`/v1/payments/${held.id}/cancel`)).status).toBe(404);
      for (const answer of [await client.cancel(held.id), await client.cancel(held.id)])
        expect(answer).toMatchObject({
          status: 'rejected',
          statusMessage: expect.stringContaining('withdrawn by its agent'),
        });
      await other.pay('1.00');
      const paid = (await agent.pay('1.00', {}, { wait: 30 })).body;
      expect((await agent.api.post(`/v1/payments/${paid.id}/cancel`)).status).toBe(409);
      const { items, next } = await client.events();
      expect(items.map(({ status }) => status).join(' ')).toMatch(/^held rejected approved (pending )?paid$/);
      expect((await clientOf(task).events()).items.map(({ paymentId }) => paymentId)).toEqual([
        held.id,
        held.id,
      ]);
      const waiting = client.events(next, { waitSeconds: 30 });
      await agent.pay('99.00');
      expect((await waiting).items).toMatchObject([{ status: 'denied' }]);
      expect((await agent.api.get('/v1/events?cursor=nonsense')).status).toBe(400);
    });

    it('skips none that commits after a later one', async () => {
      const agent = await outlay.newAgent();
      const { next } = await agent.api.must('GET', '/v1/events?cursor=latest');
      const first = (await agent.pay('99.00')).body;
      const [stored] = await outlay.sql(
        `SELECT * FROM mandate_policy.events WHERE seq = (SELECT max(seq) FROM mandate_policy.stream_runs
           WHERE stream_number = (SELECT number FROM mandate_policy.streams WHERE id = $1))`,
        [agent.mandate.id],
      );
      await until(async () => (await outlay.sql('SELECT FROM mandate_policy.outbox')).length === 0);
      // The same batch again, as a slow transaction that drew its number first.
      const slow = new pg.Client(outlay.database.url);
      await slow.connect();
      await outlay.sql('DELETE FROM mandate_policy.events WHERE seq = $1', [stored.seq]);
      await slow.query('BEGIN');
      await slow.query('INSERT INTO mandate_policy.events VALUES ($1, $2, $3)', [
        stored.seq,
        stored.size,
        stored.messages,
      ]);
      const second = (await agent.pay('98.00')).body;
      const meanwhile = await clientOf(agent).events(next);
      await slow.query('COMMIT').finally(() => slow.end());
      const { items } = await clientOf(agent).events(meanwhile.next);
      expect([...meanwhile.items, ...items].map(({ paymentId }) => paymentId)).toEqual([first.id, second.id]);
    });

    it('misses no outcome when it is killed under load and resumes from its cursor', async () => {
      const agent = await outlay.newAgent({ maxTotal: '1000.00' });
      const [program, journal] = ['follower.mjs', 'journal'].map((name) => join(outlay.folder, name));
      writeFileSync(journal, '');
      writeFileSync(
        program,
        `import fs from 'node:fs';
         import { OutlayClient } from '${pathToFileURL(join(PROJECT_ROOT, 'libs/client/dist/index.js'))}';
         const [, , url, key, journal] = process.argv;
         let next = fs.readFileSync(journal, 'utf8').split('\\n').filter(Boolean).map(JSON.parse).at(-1)?.next;
         for (;;) {
           const page = await new OutlayClient({ url, key }).events(next, { waitSeconds: 5 });
           fs.appendFileSync(journal, JSON.stringify(page) + '\\n');
           console.log((next = page.next));
         }`,
      );
      const follower = new Child(
        process.execPath,
        [program, agent.api.url, agent.api.key, journal],
        {},
        () => follower.output !== '',
      );
      const ids = [];
      try {
        for (let round = 0; round < 4; round++) {
          const paying = Promise.all(Array.from({ length: 30 }, () => agent.pay('1.00')));
          await follower.start();
          await follower.kill();
          ids.push(...(await paying).map(({ body }) => body.id));
        }
        follower.launch();
        await eventually(() => {
          const seen = readFileSync(journal, 'utf8')
            .trim()
            .split('\n')
            .flatMap((line) => JSON.parse(line).items);
          const statusesOf = (id) =>
            seen
              .filter(({ paymentId }) => paymentId === id)
              .map(({ status }) => status)
              .join(' ');
          expect(
            ids.map(statusesOf).filter((statuses) => !/^approved (pending )?paid$/.test(statuses)),
          ).toEqual([]);
        });
      } finally {
        await follower.kill();
      }
    });
  });

  it('finds payments by what it knows of them', async () => {
    const agent = await outlay.newAgent({ audiences: ['office', 'lab'] });
    const invoice = unique('INV');
    const paid = (await agent.pay('9.50', { invoice, audience: 'lab' }, { wait: 30 })).body;
    const [again, stranger] = [
      (await agent.pay('100.00', { invoice })).body,
      (await agent.pay('10.00', { payee: 'stranger' })).body,
    ];
    const found = async (query) =>
      (await agent.api.must('GET', `/v1/payments?${query}`)).items.map(({ id }) => id);
    expect(
      await Promise.all(
        [`invoice=${invoice}`, 'payee=bookshop', 'audience=lab', 'minAmount=9.51&maxAmount=10'].map(found),
      ),
    ).toEqual([[again.id, paid.id], [again.id, paid.id], [paid.id], [stranger.id]]);
    expect(await outlay.admin.must('GET', `/v1/trace/${invoice}`)).toMatchObject({
      paymentId: paid.id,
      related: [again.id],
    });
    expect((await (await outlay.newAgent()).api.get(`/v1/trace/${invoice}`)).status).toBe(404);
  });

  it("sees a capture before it refunds, and a ticket's key refunds no other", async () => {
    const agent = await outlay.newAgent(REFUNDS);
    const sale = (payer) =>
      outlay.simulator.must('POST', '/_sim/captures', { amount: '30.00', currency: 'EUR', payer });
    const [{ id: captureId }, { id: otherId }] = [
      await sale('ann@example.com'),
      await sale('bob@example.com'),
    ];
    const ticket = await agent.openTask({ captures: [captureId] });
    const first = (await ticket.pay('20.00', { captureId }, { key: 'refund', wait: 30 })).body;
    expect(await clientOf(ticket).capture(captureId)).toMatchObject({
      amount: '30.00',
      status: 'PARTIALLY_REFUNDED',
      payer: { email: 'ann@example.com' },
      refunded: '20.00',
      refunds: [{ id: first.id, status: 'paid' }],
    });
    expect(
      (await ticket.pay('20.00', { captureId, reasoning: 'Again' }, { key: 'refund' })).body,
    ).toMatchObject({ status: 422, paymentId: first.id, detail: expect.stringContaining('which is paid') });
    expect((await ticket.pay('20.00', { captureId }, { wait: 30 })).body).toMatchObject({
      status: 'failed',
      captureId,
      statusMessage: expect.stringMatching(/^No money moved/),
    });
    expect((await ticket.pay('1.00', { captureId: otherId })).body).toMatchObject({ rule: 'payee' });
    expect((await ticket.pay('1.00')).body.message).toContain('captureId is missing');
    expect(
      (
        await ticket.api.post(`/v1/mandates/${ticket.mandate.id}/tasks`, {
          task: 'wider',
          captures: [otherId],
        })
      ).status,
    ).toBe(400);
    const statusFor = async ({ api }) => (await api.get(`/v1/captures/${otherId}`)).status;
    expect([
      await statusFor(ticket),
      await statusFor(await outlay.newAgent()),
      await statusFor(agent),
    ]).toEqual([404, 404, 200]);
  });

  describe('over MCP', () => {
    it.each(JSON.parse(readFileSync(new URL('mcp-calls.fixture.json', import.meta.url), 'utf8')))(
      'may call $name as real clients do: %#',
      async ({ name, arguments: args }) => {
        const agent = await outlay.newAgent();
        for (const path of ['/mcp', '/mcp?tools=all']) {
          const result = await callTool(
            agent,
            name,
            JSON.parse(JSON.stringify(args).replace('MANDATE', agent.mandate.id)),
            path,
          );
          if (args?.invoice === 'null')
            expect(result).toMatchObject({
              isError: true,
              content: [{ text: expect.stringContaining('invoice must') }],
            });
          else
            expect(result.structuredContent).toMatchObject(
              name === 'pay' ? { verdict: 'ALLOW' } : { items: [{ currency: 'EUR' }] },
            );
        }
      },
    );

    it('may send null at any depth, but no loose amount and no misspelt term', async () => {
      const agent = await outlay.newAgent();
      const open = (terms) =>
        agent.api.post(`/v1/mandates/${agent.mandate.id}/tasks`, { task: 'run', ...terms });
      expect(
        (await open({ maxTotal: null, limits: [{ period: 'day', rolling: null, maxCount: 1 }] })).status,
      ).toBe(201);
      expect((await open({ maxTotl: null })).body.errors).toMatchObject([{ field: 'maxTotl' }]);
      expect([(await agent.pay('1.00', { invoice: null })).status, (await agent.pay(null)).status]).toEqual([
        201, 400,
      ]);
      expect(
        (await callTool(agent, 'pay', { ...agent.proposal(6.4), idempotencyKey: 'number' })).isError,
      ).toBe(true);
    });

    it('replays what release 1 took and stored under its key', async () => {
      const agent = await outlay.newAgent();
      const [key, sent] = ['blank', { reasoning: '' }];
      // HTTP still takes this as it comes, and hashes it as release 1 did for both.
      const { id, receipt } = (await agent.pay('1.00', sent, { key })).body;
      expect(Buffer.from(receipt.split('.')[1], 'base64url').toString()).toContain(
        sha256Hex(key + canonicalJson(agent.proposal('1.00', sent))),
      );
      const again = await callTool(agent, 'pay', { ...agent.proposal('1.00', sent), idempotencyKey: key });
      expect(again.structuredContent.id).toBe(id);
    });

    it('gets short answers, with 200 suppliers and 50 amendments', async () => {
      const agent = await suppliedAgent(outlay, { approvalAbove: '10.00' });
      const payees = Array.from({ length: 200 }, (_, nth) => ({
        ...officeTerms('a').payees[0],
        id: `supplier-${nth}`,
      }));
      for (let nth = 1; nth <= 50; nth++) await agent.amend({ payees, maxTotal: `${100 + nth}.00` });
      const call = (name, args) => callTool(agent, name, args);
      const answers = [
        await call('list_mandates', {}),
        await call('pay', { ...agent.proposal('11.00'), idempotencyKey: 'one' }),
      ];
      expect(JSON.stringify(answers).length).toBeLessThan(4_000);
      const { id } = answers[1].structuredContent;
      expect((await call('cancel_payment', { id })).structuredContent.status).toBe('rejected');
      expect((await call('list_payments', { payee: agent.payeeId })).structuredContent.items).toMatchObject([
        { id },
      ]);
      await call('request_payee', supplier('supplier-199-north', [agent.name]));
      expect(
        (await call('search_payees', { mandateId: agent.name, search: 'ER-199' })).structuredContent.items,
      ).toMatchObject([{ id: 'supplier-199', status: 'approved' }, { status: 'pending' }]);
      const { result } = await agent.api.must('POST', '/mcp?tools=compact', {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/list',
      });
      expect(result.tools.map(({ name }) => name).join()).not.toContain('drift');
      // Python's regular expressions lack this, and its client then refuses the tool.
      expect(JSON.stringify(result)).not.toContain('\\p{');
    });
  });
});
