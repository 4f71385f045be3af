import { randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { startOutlay, until, type Outlay } from '#testing';
import { Purchase } from './paypal.fixture.js';
import { Books, lastHour, settlementFile } from './reconciliation.fixture.js';

const DAY_MS = 86_400_000;
const ago = (ms: number): string => new Date(Date.now() - ms).toISOString();
const GO_LIVE = ago(40 * DAY_MS);
let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  outlay = await startOutlay({
    asProcesses: true,
    settings: {
      OUTLAY_PAYPAL_ACCOUNT: 'SMLTRACCT2345',
      OUTLAY_GO_LIVE: GO_LIVE,
      OUTLAY_FREEZE_ON_OUT_OF_REGISTER: 'true',
    },
  });
  books = new Books(outlay);
  // The simulator makes its signing key when it is first needed.
  await outlay.simulator.must('GET', '/_sim/ca.pem');
});
afterAll(() => outlay?.stop());

const sim = <Result>(path: string, body: object = {}): Promise<Result> =>
  outlay.simulator.must('POST', `/_sim/${path}`, body);
const received = async (): Promise<number> => (await books.report()).webhooks.received;
const searches = async (): Promise<number> =>
  (await outlay.simulator.must<{ path: string }[]>('GET', '/_sim/calls')).filter(({ path }) =>
    path.includes('/reporting/transactions'),
  ).length;

/** Signs as this deployment's simulator does. */
function headersFor(body: Buffer, id: string = randomUUID()): Record<string, string> {
  const identity = JSON.parse(
    readFileSync(join(outlay.folder, 'data', 'simulator', 'signing-identity.json'), 'utf8'),
  );
  const time = new Date().toISOString();
  const text = [id, time, 'SIMULATORWEBHOOK1', crc32(body)].join('|');
  return {
    'paypal-transmission-id': id,
    'paypal-transmission-time': time,
    'paypal-transmission-sig': sign('sha256', Buffer.from(text), identity.keyPem).toString('base64'),
    'paypal-cert-url': `${outlay.access.simulatorUrl}/v1/notifications/certs/${identity.id}`,
  };
}

const eventNamed = (id: string): Buffer =>
  Buffer.from(`{ "id" :"${id}",\n\t"event_type":"NOT.KNOWN.YET", "resource":{"n":1.0,"o":{},"t":"請求書"}}`);
const deliver = (body: Buffer, headers = headersFor(body)) =>
  outlay.admin.withKey(undefined).post('/webhooks/paypal', body, headers);

describe('webhooks', () => {
  it('verifies the bytes as they came, split inside a character, and keeps an unknown type', async () => {
    const body = eventNamed('WH-ODD');
    const sending = request(`${outlay.access.url}/webhooks/paypal`, {
      method: 'POST',
      headers: headersFor(body),
    });
    const middle = body.indexOf('請') + 1;
    await new Promise((resolve) => sending.write(body.subarray(0, middle), resolve));
    const [response] = await once(sending.end(body.subarray(middle)), 'response');
    expect([response.resume().statusCode, await received()]).toEqual([200, 1]);
  });

  it('answers both copies of a delivery, and counts one', async () => {
    const before = await received();
    const answers = await Promise.all([1, 2].map(() => deliver(eventNamed('WH-TWICE'))));
    expect([answers.map(({ status }) => status), await received()]).toEqual([[200, 200], before + 1]);
  });

  it('refuses forged deliveries, and stores none', async () => {
    const [body, other] = [eventNamed('WH-SIGNED'), eventNamed('WH-FORGED')];
    await deliver(body, headersFor(body, 'known'));
    const before = await received();
    const certificate = `${outlay.access.simulatorUrl}/v1/notifications/certs/CERT-unknown`;
    const answers = [
      await deliver(other, {}),
      await deliver(other, headersFor(body)),
      await deliver(other, { ...headersFor(other), 'paypal-cert-url': certificate }),
      await deliver(other, headersFor(other, 'known')),
    ];
    expect(answers.map((answer) => answer.body)).toMatchObject(
      [/headers/, /does not fit/, /certificate/, /another body/].map((cause) => ({
        status: 400,
        detail: expect.stringMatching(cause),
      })),
    );
    expect(await received()).toBe(before);
  });

  it('answers each of many deliveries that come at once for itself', async () => {
    const before = await received();
    const ids = Array.from({ length: 30 }, (_, nth) => `WH-MANY-${nth}`);
    const isForged = (nth: number): boolean => nth % 3 === 1;
    const signed = ids.map((id, nth) => headersFor(eventNamed(isForged(nth) ? 'WH-OTHER' : id)));
    const answers = await Promise.all(ids.map((id, nth) => deliver(eventNamed(id), signed[nth])));
    expect(answers.map(({ body }) => body)).toMatchObject(
      ids.map((id, nth) => (isForged(nth) ? { status: 400 } : { id })),
    );
    expect(await received()).toBe(before + 20);
  });

  it("raises nothing for a webhook that comes before the executor has PayPal's reply", async () => {
    await sim('faults', { fault: 'drop_after_commit' });
    const { id } = await (await Purchase.make(outlay, 'payout')).reaches('paid');
    await until(async () => (await books.report()).counts.matched === 1);
    expect(await books.findingsOn(id)).toEqual([]);
  });
});

describe('Transaction Search', () => {
  const sinceGoLive = () => ({ from: GO_LIVE, to: ago(0) });

  it('is not verified, and keeps its place, while PayPal has no data', async () => {
    await sim('faults', { fault: 'search_unavailable' });
    expect(await books.sync()).toMatchObject({
      coveredUntil: null,
      problems: [expect.stringContaining('no data')],
    });
    expect(await books.report(sinceGoLive())).toMatchObject({ verdict: 'not_verified', outOfRegister: null });
  });

  it('reads every window and page, halves what passes the cap, and covers only up to the lag', async () => {
    await sim('settings', { searchResultCap: 600, searchLagSeconds: 7_200 });
    const sales = { code: 'T0006', amount: '1.00', currency: 'EUR' };
    for (const [days, count] of [
      [35, 520],
      [20, 100],
    ])
      await sim('rows', { ...sales, count, at: ago(days * DAY_MS) });
    const period = sinceGoLive();
    expect(await books.sync()).toMatchObject({ rows: 620, problems: [] });
    const { verdict, counts, gaps } = await books.report(period);
    expect([verdict, counts.movements, gaps.length]).toEqual(['not_verified', 620, 1]);
    expect(Date.parse(period.to) - Date.parse(gaps[0].from)).toBeGreaterThan(7_100_000);
  });

  it('goes on after a crash from where it was', async () => {
    await sim('settings', { searchLagSeconds: 0 });
    await outlay.crashAndRestart();
    const period = sinceGoLive();
    expect(await books.sync()).toMatchObject({ rows: 3, problems: [] });
    expect(await searches()).toBe(1);
    expect(await books.report(period)).toMatchObject({
      verdict: 'verified_zero',
      counts: { movements: 622 },
    });
  });

  it.each([
    ['1990', 'three years'],
    ['2990', 'not begun'],
  ])('says why it reads nothing of %s', async (year, cause) => {
    const { problems } = await books.sync({ from: `${year}-01-01`, to: `${year}-01-31` });
    expect(problems).toEqual([expect.stringContaining(cause)]);
  });

  it('gives no coverage while the rows do not add up to the balances', async () => {
    const period = { from: ago(50 * DAY_MS), to: ago(48 * DAY_MS) };
    await sim('rows', { code: 'T0106', amount: '-9.00', currency: 'EUR', at: ago(49 * DAY_MS) });
    await sim('faults', { fault: 'search_omits_row', times: 2 });
    expect((await books.sync(period)).problems).toEqual([expect.stringContaining('by 9.00 EUR')]);
    expect((await books.report(period)).verdict).toBe('not_verified');
    await books.sync(period);
    expect((await books.report(period)).verdict).toBe('verified_zero');
  });

  it('lists a payment from before go-live as such, and freezes nothing', async () => {
    const period = { from: ago(46 * DAY_MS), to: ago(44 * DAY_MS) };
    const { id } = await books.payAround({ at: ago(45 * DAY_MS) });
    await books.sync(period);
    expect((await books.report(period)).outOfRegister).toMatchObject([{ reference: id, beforeGoLive: true }]);
    const exported = await until(async () => {
      const lines = (await outlay.admin.must<string>('GET', '/v1/ledger/export')).split('\n');
      return lines.find((line) => line.includes(id));
    });
    expect(exported).toMatch(/freeze\\?":false/);
  });

  it('sees that an old pending payment was denied, and closes its finding', async () => {
    const period = { from: ago(43 * DAY_MS), to: ago(41 * DAY_MS) };
    await sim('clock', { now: ago(42 * DAY_MS) });
    const token = await outlay.simulator.post<{ access_token: string }>(
      '/v1/oauth2/token',
      'grant_type=client_credentials',
      {
        authorization: `Basic ${btoa('simulator-spender:simulator-spender-secret')}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
    );
    await sim('faults', { fault: 'pending' });
    const item = {
      recipient_type: 'EMAIL',
      receiver: 'late@example.com',
      amount: { value: '7.00', currency: 'EUR' },
    };
    await outlay.simulator.withKey(token.body.access_token).must('POST', '/v1/payments/payouts', {
      sender_batch_header: { sender_batch_id: 'by-hand' },
      items: [item],
    });
    await sim('clock', { now: ago(0) });
    await books.sync(period);
    const [{ reference }] = (await books.report(period)).outOfRegister;
    await sim('faults', { fault: 'webhook_lost' });
    await sim(`transfers/${reference}/settle`, { status: 'FAILED' });
    await books.sync();
    expect(await books.findingsOn(reference)).toMatchObject([{ kind: 'out_of_register', status: 'closed' }]);
  });
});

it('refuses the report of another account than the named one, and keeps none of its rows', async () => {
  expect(await books.upload(settlementFile('ANOTHERACCT12'))).toMatchObject({
    status: 422,
    body: { detail: expect.stringMatching(/ANOTHERACCT12.+SMLTRACCT2345/) },
  });
  expect((await books.report({ from: '2025-06-20', to: '2025-06-20' })).movements).toEqual([]);
});

it('recovers a lost webhook, and freezes all spending on the payment that it shows', async () => {
  const agent = await outlay.newAgent();
  expect((await agent.pay('1.00', {}, { wait: 30 })).body.status).toBe('paid');
  await sim('settings', { searchLagSeconds: 7_200 });
  await sim('faults', { fault: 'webhook_lost' });
  const { id } = await books.payAround({ webhook: true });
  expect((await books.sync()).webhooksResent).toBeGreaterThan(0);
  await books.awaitFinding(id, 'out_of_register');
  expect((await books.report(lastHour())).outOfRegister).toMatchObject([
    { sources: ['webhook'], beforeGoLive: false },
  ]);
  await until(
    async () =>
      (await agent.api.post<{ reason: string }>('/v1/checks', agent.proposal('1.00'))).body.reason ===
      'frozen',
  );
});
