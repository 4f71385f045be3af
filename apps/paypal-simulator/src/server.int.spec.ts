import { verify, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { Api, eventually, removeFolder, scratchFolder, until } from '#testing';
import { simulatorOptionsFromEnv, startSimulator, type RunningSimulator } from './index.js';

const dataDir = scratchFolder('simulator');
const deliveries: { headers: IncomingHttpHeaders; body: string }[] = [];
let receiverStatus = 200;
const receiver = createServer((request, response) => {
  void text(request).then((body) => {
    if (receiverStatus === 200) deliveries.push({ headers: request.headers, body });
    response.writeHead(receiverStatus).end();
  });
});
let simulator: RunningSimulator;
let api: Api;

async function start(): Promise<void> {
  const webhookUrl = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  simulator = await startSimulator({
    ...simulatorOptionsFromEnv({ OUTLAY_PORT: '0' }),
    dataDir,
    webhookUrl,
    webhookId: 'HOOK',
  });
  const { body } = await new Api(simulator.url).post<{ access_token: string }>(
    '/v1/oauth2/token',
    'grant_type=client_credentials',
    {
      authorization: `Basic ${btoa('simulator-spender:simulator-spender-secret')}`,
      'content-type': 'application/x-www-form-urlencoded',
    },
  );
  api = new Api(simulator.url, body.access_token);
}

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  await start();
});
afterAll(async () => {
  await simulator.close();
  receiver.close().closeAllConnections();
  removeFolder(dataDir);
});

const post = (path: string, body: object = {}): Promise<{ id: string }> => api.must('POST', path, body);
const payOutside = (webhook = true): Promise<{ id: string }> =>
  post('/_sim/transfers', { amount: '5.00', currency: 'EUR', receiver: 'cafe@example.com', webhook });
const deliveriesOf = (id: string): typeof deliveries => deliveries.filter(({ body }) => body.includes(id));
const typesOf = (id: string): string[] => deliveriesOf(id).map(({ body }) => JSON.parse(body).event_type);
const payout = (value: string, currency: string, senderBatchId?: string): object => ({
  sender_batch_header: { sender_batch_id: senderBatchId },
  items: [{ receiver: 'shop@example.com', amount: { value, currency } }],
});

async function rowsOf(id: string): Promise<string[]> {
  const [from, to] = [-60_000, 60_000].map((offsetMs) => new Date(Date.now() + offsetMs).toISOString());
  const page = await api.must<{ transaction_details: { transaction_info: Record<string, string> }[] }>(
    'GET',
    `/v1/reporting/transactions?start_date=${from}&end_date=${to}`,
  );
  return page.transaction_details
    .map(({ transaction_info }) => transaction_info)
    .filter((row) => row.transaction_id === id || row.paypal_reference_id === id)
    .map((row) => `${row.transaction_event_code} ${row.transaction_status}`);
}

describe('webhooks', () => {
  it('are signed as PayPal signs them, under a certificate that chains to the simulator', async () => {
    const { id } = await payOutside();
    const { headers, body } = await until(() => deliveriesOf(id)[0]);
    const certificate = new X509Certificate(
      await new Api('').must<string>('GET', String(headers['paypal-cert-url'])),
    );
    const authority = new X509Certificate(await api.must<string>('GET', '/_sim/ca.pem'));
    const signed = `${headers['paypal-transmission-id']}|${headers['paypal-transmission-time']}|HOOK|${crc32(body)}`;
    const signature = Buffer.from(String(headers['paypal-transmission-sig']), 'base64');
    expect(verify('sha256', Buffer.from(signed), certificate.publicKey, signature)).toBe(true);
    expect(certificate.subject).toBe('CN=messageverificationcerts.sandbox.paypal.com');
    expect([
      authority.ca,
      certificate.checkIssued(authority),
      certificate.verify(authority.publicKey),
    ]).toEqual([true, true, true]);
  });

  it('can be doubled, lost until resent, and late', async () => {
    for (const fault of ['webhook_duplicate', 'webhook_lost', 'webhook_late'])
      await post('/_sim/faults', { fault, delayMs: 500 });
    const made = [await payOutside(), await payOutside(), await payOutside(), await payOutside(false)];
    await eventually(() => expect(made.map(({ id }) => deliveriesOf(id).length)).toEqual([2, 0, 1, 0]));
    const lost = made[1]?.id ?? '';
    const { events } = await api.must<{ events: { id: string }[] }>(
      'GET',
      `/v1/notifications/webhooks-events?transaction_id=${lost}`,
    );
    await post(`/v1/notifications/webhooks-events/${events[0]?.id}/resend`);
    await eventually(() => expect(deliveriesOf(lost)).toHaveLength(1));
  });

  it('tell of reversals, refunds and disputes, which search shows beside the original', async () => {
    const [reversed, capture] = [
      await payOutside(),
      await post('/_sim/captures', { amount: '9.00', currency: 'EUR' }),
    ];
    await post(`/_sim/transfers/${reversed.id}/reverse`);
    await post(`/_sim/transfers/${capture.id}/dispute`);
    await post(`/_sim/transfers/${capture.id}/refund`, { amount: '4.00' });
    await eventually(() => {
      expect(typesOf(reversed.id)).toContain('PAYMENT.PAYOUTS-ITEM.REFUNDED');
      expect(typesOf(capture.id).sort()).toEqual(['CUSTOMER.DISPUTE.CREATED', 'PAYMENT.CAPTURE.REFUNDED']);
    });
    expect(await rowsOf(reversed.id)).toEqual(['T0001 V', 'T1105 S', 'T1114 S']);
    expect(await rowsOf(capture.id)).toEqual(['T0006 S', 'T1107 S']);
  });
});

describe('a restart after a torn write', () => {
  it('keeps the books, used batch ids, the certificate and undelivered webhooks', async () => {
    await post('/v1/payments/payouts', payout('1.00', 'EUR', 'once'));
    receiverStatus = 503;
    const { id } = await payOutside();
    await eventually(async () =>
      expect(
        (await api.must<{ failedAttempts: number }>('GET', '/_sim/webhook')).failedAttempts,
      ).toBeGreaterThan(1),
    );
    const kept = (): Promise<unknown[]> =>
      Promise.all(['/_sim/transfers', '/_sim/ca.pem'].map((path) => api.must('GET', path)));
    const before = await kept();
    await simulator.close();
    appendFileSync(join(dataDir, 'books.jsonl'), '[["transfers",{"id":"TOR');
    receiverStatus = 200;
    await start();
    expect(await kept()).toEqual(before);
    expect(await api.post('/v1/payments/payouts', payout('1.00', 'EUR', 'once'))).toMatchObject({
      status: 400,
      body: { name: 'USER_BUSINESS_ERROR' },
    });
    await eventually(() => expect(deliveriesOf(id)).toHaveLength(1));
  });
});

describe('payouts', () => {
  it('pay twice under one PayPal-Request-Id when there is no batch id', async () => {
    for (let time = 0; time < 2; time++)
      await api.post('/v1/payments/payouts', payout('77.00', 'EUR'), { 'paypal-request-id': 'same' });
    const transfers = await api.must<{ amount: string }[]>('GET', '/_sim/transfers');
    expect(transfers.filter(({ amount }) => amount === '77.00')).toHaveLength(2);
  });

  it.each([
    ['1000.50', 'HUF', 'DECIMALS_NOT_SUPPORTED'],
    ['1.005', 'EUR', 'DECIMAL_PRECISION'],
    ['0', 'EUR', 'CANNOT_BE_ZERO_OR_NEGATIVE'],
    ['2000000000', 'EUR', 'INSUFFICIENT_FUNDS'],
  ])('refuse %s %s', async (value, currency, code) => {
    expect((await api.post('/v1/payments/payouts', payout(value, currency))).bytes.toString()).toContain(
      code,
    );
  });

  it('cost a flat fee where one is set, which the balance must cover', async () => {
    await post('/_sim/settings', { payoutFlatFee: '0.25', openingBalance: '1' });
    const send = (value: string, currency: string) =>
      api.post('/v1/payments/payouts', payout(value, currency));
    expect((await send('0.76', 'CAD')).bytes.toString()).toContain('INSUFFICIENT_FUNDS');
    const feeFor = async (value: string, currency: string): Promise<string> => {
      const { payout_batch_id } = JSON.parse((await send(value, currency)).bytes.toString()).batch_header;
      const { bytes } = await api.get(`/v1/payments/payouts/${payout_batch_id}`);
      return JSON.parse(bytes.toString()).items[0].payout_item_fee.value;
    };
    expect(await feeFor('0.75', 'CAD')).toBe('0.25');
    await post('/_sim/settings', { openingBalance: '1000000000' });
    expect(await feeFor('500', 'JPY')).toBe('1');
    await post('/_sim/settings', { payoutFlatFee: null });
    expect(await feeFor('500', 'JPY')).toBe('10');
  });

  it('can all be made to fail, and be counted', async () => {
    await post('/_sim/faults', { fault: 'error_before_commit', times: 1_000 });
    expect((await api.post('/v1/payments/payouts', payout('1.00', 'EUR'))).status).toBe(500);
    expect(await api.must('DELETE', '/_sim/faults')).toEqual({
      waiting: [],
      fired: { error_before_commit: 1 },
    });
    expect((await api.post('/v1/payments/payouts', payout('1.00', 'EUR'))).status).toBe(201);
  });
});

describe("the payer's page", () => {
  it('shows text as text, and approves the order', async () => {
    const unit = {
      amount: { value: '3.00', currency_code: 'EUR' },
      payee: { email_address: 'shop@example.com' },
      description: '<b>Paper</b>',
    };
    const { id } = await post('/v2/checkout/orders', { intent: 'CAPTURE', purchase_units: [unit] });
    expect(await api.must('GET', `/checkoutnow?token=${id}`)).toContain('&#60;b&#62;Paper');
    await api.post(`/checkoutnow?token=${id}`, 'as=other', {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect(await api.must('GET', `/v2/checkout/orders/${id}`)).toMatchObject({
      status: 'APPROVED',
      payer: { email_address: 'another-payer@example.com' },
    });
    expect((await api.get('/checkoutnow?token=none')).status).toBe(404);
  });
});

describe('bad input', () => {
  it('to a control route names the field', async () => {
    expect(await api.post('/_sim/faults', { fault: 'gremlins' })).toMatchObject({
      status: 400,
      body: { details: [{ field: '/fault' }] },
    });
  });

  it('in a setting names the setting', () => {
    expect(() => simulatorOptionsFromEnv({ OUTLAY_SIMULATOR_WEBHOOK_URL: 'nowhere' })).toThrow(
      'OUTLAY_SIMULATOR_WEBHOOK_URL',
    );
  });
});
