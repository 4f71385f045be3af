import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describeIn, editLedgerRecords, eventually, startOutlay, until, type Outlay } from '#testing';
import { Books } from './reconciliation.fixture.js';
import { inDays, itemsOf, payrollAgent, sendRun } from './runs/runs.fixture.js';

let outlay: Outlay;
let server, host;
const received = [];
/** How each path answers; 204 unless a test says otherwise. */
const behaviour = {};

const at = (path) => received.filter((each) => each.path === path);
const deliveriesTo = async ({ id }) =>
  (await outlay.admin.must('GET', `/v1/notifications/deliveries?receiverId=${id}`)).items;
const register = (path, changes = {}) =>
  outlay.admin.must('POST', '/v1/notifications/receivers', {
    name: 'Desk',
    url: `http://${host}${path}`,
    kinds: ['hold'],
    ...changes,
  });
const hold = async (changes = {}) =>
  (
    await (
      await outlay.newAgent({ approvalAbove: '5.00', ...changes })
    ).pay('6.40', { reasoning: 'private thought' })
  ).body;

beforeAll(async () => {
  server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    received.push({ path: request.url, headers: request.headers, body, json: JSON.parse(body) });
    (behaviour[request.url] ?? (() => response.writeHead(204).end()))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  host = `127.0.0.1:${server.address().port}`;
  outlay = await startOutlay({ asProcesses: true, settings: { OUTLAY_NOTIFICATION_HOSTS: host } });
});
afterEach(async () => {
  for (const { id } of (await outlay.admin.must('GET', '/v1/notifications/receivers')).items)
    await outlay.admin.must('POST', `/v1/notifications/receivers/${id}/remove`);
});
afterAll(async () => {
  await outlay?.stop();
  server.close().closeAllConnections();
});

it('signs a hold as a Standard Webhook with a link, and keeps secrets to itself', async () => {
  const { secret } = await register('/signed/path-secret');
  const payment = await hold();
  const { headers, body, json } = await until(() => at('/signed/path-secret')[0]);

  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  const signature = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64')).update(signed);
  expect(headers['webhook-signature']).toBe(`v1,${signature.digest('base64')}`);
  expect(json).toMatchObject({
    type: 'payment.held',
    data: { amount: '6.40', link: `${outlay.access.url}/#/approvals/${payment.id}` },
  });
  expect(body).not.toContain('private thought');

  const exported = await until(async () => {
    const text = await outlay.admin.must('GET', '/v1/ledger/export');
    return text.includes('outlay.receiver.registered.v2') && text;
  });
  const listed = JSON.stringify(await outlay.admin.must('GET', '/v1/notifications/receivers'));
  for (const hidden of [secret, 'path-secret'])
    expect(exported + listed + outlay.logs()).not.toContain(hidden);
});

it('shapes a Slack message in which names mention nobody', async () => {
  expect((await register('/slack', { format: 'slack' })).secret).toBeNull();
  await hold({
    payees: [{ id: 'shop', name: '<!channel> & Co', rail: 'payout', account: 'shop@example.com' }],
  });
  const { json } = await until(() => at('/slack')[0]);
  expect(json.text).toBe('6.40 EUR to &lt;!channel&gt; &amp; Co waits for approval');
  expect(json.blocks.map(({ text }) => text.type)).toEqual(['plain_text', 'mrkdwn']);
  expect(json.blocks[1].text.text).toMatch(/^<http:[^>]+\|Open in Outlay>$/);
});

it('tells each receiver only of the kinds that it asked for', async () => {
  await register('/budget', { kinds: ['budget'] });
  await register('/unknown', { kinds: ['unknown_outcome'] });
  await outlay.simulator.must('POST', '/_sim/faults', { fault: 'drop_after_commit', times: 1 });
  await (await outlay.newAgent({ maxTotal: '40.00' })).pay('39.00');
  await eventually(() => {
    expect(at('/budget').map(({ json }) => json.data.remaining)).toEqual(['0.22']);
    expect(at('/unknown').map(({ json }) => json.type)).toEqual(['payment.unknown']);
  });
});

it('tells why a payment that passes no tier is held, and of a fee above its allowance', async () => {
  await register('/concern');
  await register('/fee', { kinds: ['budget'] });
  const agent = await outlay.newAgent();
  await outlay.simulator.must('POST', '/_sim/settings', { payoutFlatFee: '0.90' });
  const { body: first } = await agent.pay('6.40', { invoice: '3107' }, { wait: 30 });
  await outlay.simulator.must('POST', '/_sim/settings', { payoutFlatFee: null });
  await agent.pay('6.40', { invoice: 'Invoice 3107' });
  expect((await until(() => at('/concern')[0])).json.data).toMatchObject({
    reason: 'possible_duplicate',
    message: expect.stringContaining(`duplicate of ${first.id}`),
  });
  expect((await until(() => at('/fee')[0])).json).toMatchObject({
    type: 'payment.fee_exceeded',
    data: { paymentId: first.id, fee: '0.90', allowance: '0.25' },
  });
});

it('tells of a payment without a decision', async () => {
  await register('/finding', { kinds: ['finding'] });
  const books = new Books(outlay);
  const { id } = await books.payAround({ webhook: true });
  const { json } = await until(() => at('/finding')[0]);
  expect(json).toMatchObject({
    type: 'finding.opened',
    data: {
      findingId: (await books.findingsOn(id))[0].id,
      kind: 'out_of_register',
      link: `${outlay.access.url}/#/reconciliation`,
    },
  });
  expect(json.data.message).toContain(`12.00 EUR (${id})`);
});

it('sends only to listed hosts, and follows no redirect', async () => {
  for (const url of [
    `http://localhost:${server.address().port}/`,
    `http://user:pass@${host}/`,
    'not a url',
  ]) {
    const { status, body } = await outlay.admin.post('/v1/notifications/receivers', { name: 'Desk', url });
    expect([status, body.errors[0].field]).toEqual([400, 'url']);
  }
  behaviour['/moved'] = (response) => response.writeHead(307, { location: '/target' }).end();
  const receiver = await register('/moved');
  await outlay.admin.must('POST', `/v1/notifications/receivers/${receiver.id}/test`);
  await eventually(async () =>
    expect((await deliveriesTo(receiver))[0].lastFailure).toMatch(/307.*not followed/),
  );
  expect(at('/target')).toEqual([]);
});

it('decides, and notifies others, while a receiver hangs', async () => {
  behaviour['/hangs'] = () => undefined;
  const hanging = await register('/hangs');
  await register('/alive');
  await hold();
  await until(() => at('/hangs')[0]);
  expect((await hold()).verdict).toBe('HOLD');
  await until(() => at('/alive').length === 2);
  expect((await deliveriesTo(hanging)).map(({ status }) => status)).toEqual(['pending', 'pending']);
});

it('delivers after an outage of the receiver and a crash of Outlay, under the same id', async () => {
  behaviour['/outage'] = (response) => response.destroy();
  const receiver = await register('/outage');
  const payment = await hold();
  await until(async () => (await deliveriesTo(receiver))[0]?.lastFailure ?? false);
  await outlay.crashAndRestart();
  delete behaviour['/outage'];

  await eventually(async () => expect(await deliveriesTo(receiver)).toMatchObject([{ status: 'delivered' }]));
  expect(at('/outage').at(-1).json.data.paymentId).toBe(payment.id);
  expect(new Set(at('/outage').map(({ headers }) => headers['webhook-id'])).size).toBe(1);
});

// Last, because it leaves the ledger altered.
describeIn('postgres')('a record that a superuser edits', () => {
  it('is named in a notification', async () => {
    await register('/fault', { kinds: ['ledger_fault'] });
    const { id } = await hold();
    await outlay.admin.must('GET', `/v1/trace/${id}`);
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: true });
    const [index] = await editLedgerRecords(outlay.sql.bind(outlay), (record) =>
      record.includes(id) ? record.replaceAll('"6.40"', '"0.40"') : record,
    );
    expect(await outlay.admin.must('GET', '/v1/ledger/verify')).toMatchObject({ intact: false });
    const { json } = await until(() => at('/fault').find((each) => each.json.data.kind === 'edited'));
    expect(json).toMatchObject({
      type: 'ledger.fault_found',
      data: { first: index, link: `${outlay.access.url}/#/ledger` },
    });
  });
});

it('tells of a hold that is about to expire, one that has, and a payee that waits', async () => {
  await register('/waiting');
  const [forgotten, answered] = [await hold({ holdFor: 'PT10S' }), await hold({ holdFor: 'PT10S' })];
  await outlay.admin.must('POST', `/v1/payments/${answered.id}/reject`);
  const payees = ['a', 'b', 'c'].map((id) => ({
    id,
    name: id,
    rail: 'payout',
    account: `${id}@example.com`,
    groups: ['g'],
  }));
  await outlay.admin.must('POST', '/v1/payees/import', { payees });
  const typesOf = (id) => at('/waiting').flatMap(({ json }) => (json.data.paymentId === id ? json.type : []));
  await eventually(() =>
    expect(typesOf(forgotten.id)).toEqual(['payment.held', 'payment.hold_expiring', 'payment.hold_expired']),
  );
  expect([typesOf(answered.id), typesOf(undefined)]).toEqual([['payment.held'], ['payee.requested']]);
});

it("tells each change of an agent's payments only to those who ask for that", async () => {
  const [agent, other] = [await outlay.newAgent(), await outlay.newAgent()];
  const usual = await register('/usual', { kinds: undefined });
  await register('/payments', { kinds: ['payment'], agents: [agent.mandate.agent] });
  await other.pay('1.00');
  const { id: paymentId } = (await agent.pay('1.00')).body;
  const told = () =>
    at('/payments')
      .map(({ json }) => json.data)
      .sort((a, b) => a.position - b.position);
  await eventually(() =>
    expect([told()[0], told().at(-1)]).toMatchObject([
      { paymentId, status: 'approved' },
      { paymentId, status: 'paid' },
    ]),
  );
  expect([told().filter((each) => each.paymentId !== paymentId), await deliveriesTo(usual)]).toEqual([
    [],
    [],
  ]);
});

it('tells of runs and not of their items, and of a scheduled payment that Outlay ends', async () => {
  const terms = { approvalAbove: '15.00', holdFor: 'PT8S' };
  const [agent, other] = [await payrollAgent(outlay, 3, terms), await payrollAgent(outlay, 1, terms)];
  await register('/runs', { kinds: ['hold', 'payment'], agents: [agent.mandate.agent] });
  const forgotten = (await sendRun(agent, itemsOf(3))).body;
  const [paid, others] = [
    (await sendRun(agent, itemsOf(2, '1.00'))).body,
    (await sendRun(other, itemsOf(1, '2.00'))).body,
  ];
  const dated = (await other.pay('20.00', { payee: 'p0', payAt: inDays(9) })).body;
  await outlay.admin.must('POST', `/v1/payments/${dated.id}/approve`);
  const told = ({ id }) =>
    at('/runs').flatMap(({ json }) => ((json.data.runId ?? json.data.paymentId) === id ? json : []));
  const typesOf = (subject) => told(subject).map(({ type }) => type);
  await eventually(() =>
    expect(typesOf(forgotten)).toEqual(['run.held', 'run.hold_expiring', 'run.expired']),
  );
  await outlay.admin.must('POST', `/v1/mandates/${other.mandate.id}/revoke`);
  await eventually(() =>
    expect([paid, others, dated].map(typesOf)).toEqual([
      ['run.completed'],
      [],
      ['payment.held', 'payment.schedule_ended'],
    ]),
  );
  expect(told(forgotten)[0].data).toMatchObject({
    total: '30.00',
    link: `${outlay.access.url}/#/runs/${forgotten.id}`,
  });
  expect(told(dated)[1].data).toMatchObject({
    amount: '20.00',
    message: expect.stringMatching(/revoked. Nothing was paid/),
  });
  expect(
    at('/runs').filter(({ json }) => [agent, other].some(({ mandate }) => mandate.agent === json.data.agent)),
  ).toHaveLength(6);
});

describeIn('separate')('with separate services', () => {
  let separate;
  const get = (path) => separate.admin.must('GET', `/v1/notifications/${path}`);
  const post = (path, body?) => separate.admin.must('POST', `/v1/notifications/${path}`, body);
  const add = (path, changes = {}) =>
    post('receivers', { name: 'Desk', url: `http://${host}${path}`, ...changes });

  beforeAll(async () => {
    separate = await startOutlay({ mode: 'separate', settings: { OUTLAY_NOTIFICATION_HOSTS: host } });
  });
  afterAll(() => separate?.stop());

  it('counts no backlog for a receiver that was removed while a delivery was being queued', async () => {
    behaviour['/staying'] = (response) => response.writeHead(503).end();
    const [leaving, staying] = [await add('/leaving'), await add('/staying')];
    // Stops the consumer after it has read the receivers, for as long as the first of them is there.
    await separate.sql(`
      CREATE FUNCTION gateway.await_removal() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE EXISTS (SELECT FROM gateway.receivers WHERE id = '${leaving.id}') LOOP PERFORM pg_sleep(0.05); END LOOP;
        RETURN NEW;
      END $$;
      CREATE TRIGGER await_removal BEFORE INSERT ON gateway.deliveries FOR EACH ROW EXECUTE FUNCTION gateway.await_removal()`);
    await (await separate.newAgent({ approvalAbove: '5.00' })).pay('6.40');
    const sleeping = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`;
    await until(async () => (await separate.sql(sleeping)).length > 0);
    await post(`receivers/${leaving.id}/remove`);
    await until(() => at('/staying')[0]);

    expect((await get('deliveries')).items).toMatchObject([{ receiverId: staying.id, status: 'pending' }]);
    expect(await separate.replica('gateway').metrics()).toMatch(/^outlay_notifications_pending\S* 1$/m);
    expect(at('/leaving')).toEqual([]);
  });

  it("adds a new receiver under a removed one's idempotency key, and a rebuild leaves it working", async () => {
    const again = () => add('/again', { idempotencyKey: 'desk' });
    const removed = [];
    for (let round = 0; round < 2; round++)
      removed.push((await post(`receivers/${(await again()).id}/remove`)).id);
    const receiver = await again();
    expect((await separate.runAs('gateway', 'rebuild', 'gateway')).status).toBe(0);

    expect(await again()).toEqual(receiver);
    expect(new Set([...removed, receiver.id]).size).toBe(3);
    await post(`receivers/${receiver.id}/test`);
    await until(() => at('/again')[0]);
  });

  it('refuses a cursor whose delivery went with its receiver, and does not end the list early', async () => {
    const [older, newer] = [await add('/older'), await add('/newer')];
    for (const { id } of [older, newer]) await post(`receivers/${id}/test`);
    const { next } = await get('deliveries?limit=1');
    expect((await get(`deliveries?limit=1&cursor=${next}`)).items).toMatchObject([{ receiverId: older.id }]);
    await post(`receivers/${newer.id}/remove`);
    expect(await separate.admin.get(`/v1/notifications/deliveries?cursor=${next}`)).toMatchObject({
      status: 400,
      body: { errors: [{ field: 'cursor', message: expect.stringContaining('deleted') }] },
    });
  });

  it('reminds of no hold that was decided unseen, and of every hold while it cannot ask', async () => {
    const receiver = await add('/reminded');
    const agent = await separate.newAgent({ approvalAbove: '5.00' });
    const ids = [];
    while (ids.length < 3) ids.push((await agent.pay('6.40')).body.id);
    const [decided, waiting, duringOutage] = ids;
    await until(() => at('/reminded').length >= 3);
    // The row stays, as it does until the rejection is consumed.
    await separate.sql(`
      CREATE FUNCTION gateway.keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
      CREATE TRIGGER keep BEFORE DELETE ON gateway.open_holds FOR EACH ROW EXECUTE FUNCTION gateway.keep()`);
    await separate.admin.must('POST', `/v1/payments/${decided}/reject`);
    const remindersAfter = async (...due) => {
      const ofDue = 'payment_id = ANY($1) AND remind_at IS NOT NULL';
      const made = await separate.sql(
        `UPDATE gateway.open_holds SET remind_at = now() WHERE ${ofDue} RETURNING 1`,
        [due],
      );
      expect(made).toHaveLength(due.length);
      await until(
        async () => (await separate.sql(`SELECT FROM gateway.open_holds WHERE ${ofDue}`, [due])).length === 0,
      );
      await until(
        async () => (await get(`deliveries?receiverId=${receiver.id}&status=pending`)).items.length === 0,
      );
      return at('/reminded').flatMap(({ json }) =>
        json.type === 'payment.hold_expiring' ? json.data.paymentId : [],
      );
    };

    expect(await remindersAfter(decided, waiting)).toEqual([waiting]);
    await separate.replica('mandate-policy').stop();
    expect(await remindersAfter(duringOutage)).toEqual([waiting, duringOutage]);
  });
});
