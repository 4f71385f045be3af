import { describeWith, freePort, PayPalOpenApi, sharedData } from '#testing';
import { captureRequest, orderRequest, payoutRequest, refundRequest, type PayPalClient } from './index.js';
import { Simulated, terms, valueOf } from './simulated.fixture.js';

const SHOP = 'shop@example.com';
const OPENAPI = sharedData('paypal-openapi');

let paypal: Simulated;
let client: PayPalClient;

beforeAll(async () => {
  paypal = await Simulated.start();
  client = paypal.client();
});
afterAll(() => paypal.close());

describe('payouts', () => {
  it.each([
    ['242.8', 'EUR', '242.80'],
    ['10000.00', 'JPY', '10000'],
  ])('sends %s %s as "%s"', async (amount, currency, spelled) => {
    const payment = terms(amount, currency);
    const request = payoutRequest(payment, SHOP);
    expect(request.body).toContain(`"value":"${spelled}"`);
    valueOf(await client.sendPayout(request));
    expect(await paypal.transfersOf(payment)).toMatchObject([{ amount: spelled }]);
  });

  it('reads the item, with its reference, payee and fee', async () => {
    const payment = terms('50.00');
    const batch = valueOf(await client.sendPayout(payoutRequest(payment, 'G83JXTJ5EHCQ2')));
    expect(valueOf(await client.readPayoutBatch(batch.id)).items).toMatchObject([
      {
        state: 'paid',
        references: [payment.reference],
        payee: ['G83JXTJ5EHCQ2'],
        fee: { amount: '1.00', currency: 'EUR' },
      },
    ]);
  });

  it('is pointed to the first batch for 30 days, and pays again after them', async () => {
    const payment = terms();
    const request = payoutRequest(payment, SHOP);
    const { id } = valueOf(await client.sendPayout(request));
    expect(await client.sendPayout(request)).toMatchObject({
      code: 'SENDER_BATCH_ID_USED',
      existingBatchId: id,
    });
    await paypal.post('clock', { advanceSeconds: 31 * 86_400 });
    valueOf(await client.sendPayout(request));
    expect(await paypal.transfersOf(payment)).toHaveLength(2);
  });

  it('sees an unclaimed item in a successful batch as pending, and as returned 30 days later', async () => {
    const { id } = valueOf(await client.sendPayout(payoutRequest(terms(), 'unregistered@example.com')));
    expect(valueOf(await client.readPayoutBatch(id))).toMatchObject({
      status: 'SUCCESS',
      items: [{ state: 'pending', status: 'UNCLAIMED (RECEIVER_UNREGISTERED)' }],
    });
    await paypal.post('clock', { advanceSeconds: 30 * 86_400 });
    expect(valueOf(await client.readPayoutBatch(id)).items).toMatchObject([{ state: 'returned' }]);
  });
});

describe('what a failure says about the money', () => {
  it.each([
    ['drop_after_commit', 'unknown', 1],
    ['drop_before_commit', 'unknown', 0],
    ['error_after_commit', 'unknown', 1],
    ['error_before_commit', 'unknown', 0],
    ['garble_after_commit', 'unknown', 1],
    ['in_progress', 'unknown', 0],
    ['rate_limit', 'deferred', 0],
    ['decline', 'refused', 0],
  ])('%s is %s', async (fault, kind, transfers) => {
    const payment = terms();
    await paypal.post('faults', { fault });
    expect((await client.sendPayout(payoutRequest(payment, SHOP))).kind).toBe(kind);
    expect(await paypal.transfersOf(payment)).toHaveLength(transfers);
  });

  it('a timeout is unknown', async () => {
    await paypal.post('faults', { fault: 'timeout_after_commit' });
    expect(await paypal.client({ timeoutMs: 1_500 }).sendPayout(payoutRequest(terms(), SHOP))).toEqual({
      kind: 'unknown',
      detail: expect.stringContaining('no answer within 1.5 s'),
    });
  });

  it('a request that is too late is never written', async () => {
    const before = paypal.tap.calls.length;
    expect(await client.sendPayout(payoutRequest(terms(), SHOP), Date.now() - 1)).toMatchObject({
      kind: 'deferred',
    });
    expect(paypal.tap.calls.slice(before)).toEqual([]);
  });

  it('a refused connection and wrong credentials are certainly unsent', async () => {
    const request = payoutRequest(terms(), SHOP);
    const nowhere = paypal.client({ baseUrl: `http://127.0.0.1:${await freePort()}` });
    expect(await nowhere.sendPayout(request)).toEqual({
      kind: 'deferred',
      detail: expect.stringContaining('ECONNREFUSED'),
    });
    expect(await paypal.client({ clientSecret: 'wrong' }).sendPayout(request)).toEqual({
      kind: 'deferred',
      detail: expect.stringContaining('invalid_client'),
    });
  });

  it('the reading app cannot spend', async () => {
    expect(
      await paypal.client({ clientId: 'reader' }).sendPayout(payoutRequest(terms(), SHOP)),
    ).toMatchObject({ status: 403 });
  });
});

describe('orders and refunds', () => {
  it('captures an order only after approval, and once', async () => {
    const payment = terms();
    const order = valueOf(await client.sendOrder(orderRequest(payment, SHOP, 'https://outlay.example/')));
    expect(order).toMatchObject({
      status: 'PAYER_ACTION_REQUIRED',
      approvalUrl: expect.stringContaining(order.id),
      captures: [],
    });
    const capture = captureRequest(payment.reference, order.id);
    expect(await client.sendOrder(capture)).toMatchObject({ kind: 'refused', code: 'ORDER_NOT_APPROVED' });
    await paypal.post(`orders/${order.id}/approve`);
    const { captures } = valueOf(await client.sendOrder(capture));
    expect(captures).toMatchObject([{ state: 'paid', references: [payment.reference, payment.reference] }]);
    expect(valueOf(await client.sendOrder(capture)).captures).toEqual(captures);
    await paypal.post('clock', { advanceSeconds: 7 * 3_600 });
    expect(await client.sendOrder(capture)).toMatchObject({ code: 'ORDER_ALREADY_CAPTURED' });
    expect(await client.sendOrder(orderRequest(payment, SHOP))).toMatchObject({
      code: 'DUPLICATE_INVOICE_ID',
    });
    const [transfer, ...others] = await paypal.transfersOf(payment);
    expect(others).toEqual([]);
    expect(transfer?.searchId).not.toBe(transfer?.id);
    expect(valueOf(await client.readCapture(transfer?.id ?? '')).state).toBe('paid');
  });

  it('gets the first order for a repeated key, whatever the body, and loses an order that expired', async () => {
    const payment = terms();
    const { id } = valueOf(await client.sendOrder(orderRequest(payment, 'G83JXTJ5EHCQ2')));
    const repeat = valueOf(await client.sendOrder(orderRequest({ ...payment, amount: '99.00' }, SHOP)));
    expect(repeat).toMatchObject({ id, money: { amount: '6.40' } });
    await paypal.post('clock', { advanceSeconds: 4 * 3_600 });
    expect(await client.readOrder(id)).toMatchObject({ kind: 'refused', status: 404 });
  });

  it('refunds the stated amount once, and no more than is left', async () => {
    const { id } = await paypal.post('captures', { amount: '10.00', currency: 'EUR' });
    const request = refundRequest(terms(), id);
    const refund = valueOf(await client.sendRefund(request));
    expect(refund).toMatchObject({ state: 'paid', money: { amount: '6.40' }, refundedCaptureId: id });
    expect(valueOf(await client.sendRefund(request))).toEqual(refund);
    expect(valueOf(await client.readRefund(refund.ids.refundId ?? ''))).toEqual(refund);
    expect(await client.sendRefund(refundRequest(terms(), id))).toMatchObject({
      code: 'REFUND_AMOUNT_EXCEEDED',
    });
  });

  it('keeps text that is not an id out of the path', () => {
    expect(() => refundRequest(terms(), '../refunds')).toThrow('Not a PayPal id');
  });
});

describeWith({ 'shared data': OPENAPI })("PayPal's OpenAPI files", () => {
  it('accept every request that was sent above', () => {
    expect(paypal.tap.calls.length).toBeGreaterThan(30);
    expect(paypal.tap.requestFaults()).toEqual([]);
  });

  it("accept the simulator's replies about payments", () => {
    const openApi = new PayPalOpenApi(OPENAPI ?? '');
    const faults = paypal.tap.calls.flatMap((call) => {
      const { status = 0, text = '' } = call.reply ?? {};
      const isAboutPayment =
        /^\/v\d\/(payments|checkout)/.test(call.path) && status < 300 && text.startsWith('{');
      return isAboutPayment ? openApi.faultsOfReply(call, status, text) : [];
    });
    expect(faults).toEqual([]);
  });

  it('refuse a payout that spells its amount as an order does', () => {
    const { path, body } = payoutRequest(terms(), SHOP);
    const wrong = { method: 'POST', path, headers: {}, body: body.replace('"currency"', '"currency_code"') };
    expect(new PayPalOpenApi(OPENAPI ?? '').faultsOfRequest(wrong)).toEqual([
      expect.stringContaining("required property 'currency'"),
    ]);
  });
});
