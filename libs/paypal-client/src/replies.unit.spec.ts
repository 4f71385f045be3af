import { readFileSync } from 'node:fs';
import { describeWith, PayPalOpenApi, sharedData } from '#testing';
import {
  CaptureReply,
  checkPayPalSettings,
  OrderReply,
  RefundReply,
  replyOf,
  type PayPalSettings,
  type Reply,
} from './index.js';

const answer = (status: number, body: unknown, retryAfter?: string): Reply<unknown> =>
  replyOf(
    { kind: 'answered', status, text: typeof body === 'string' ? body : JSON.stringify(body), retryAfter },
    OrderReply,
  );

describe('an error', () => {
  it.each([
    [
      422,
      { name: 'UNPROCESSABLE_ENTITY', details: [{ issue: 'INSTRUMENT_DECLINED' }] },
      { kind: 'refused', code: 'INSTRUMENT_DECLINED' },
    ],
    [
      400,
      { name: 'VALIDATION_ERROR', details: [{ issue: 'Receiver is invalid' }] },
      { kind: 'refused', code: 'VALIDATION_ERROR' },
    ],
    [403, '', { kind: 'refused', code: 'HTTP_403' }],
    [400, { name: 7, details: 'none' }, { kind: 'refused', code: 'HTTP_400' }],
    [422, { details: [{ issue: 'ORDER_COMPLETION_IN_PROGRESS' }] }, { kind: 'unknown' }],
    [302, '', { kind: 'unknown' }],
    [502, '<html>', { kind: 'unknown' }],
  ])('%i %j is %j', (status, body, expected) => {
    expect(answer(status, body)).toMatchObject(expected);
  });

  it('passes on how long to wait', () => {
    expect(answer(429, '', '7')).toMatchObject({ kind: 'deferred', retryAfterMs: 7_000 });
  });

  it('holds no character that an event cannot', () => {
    expect(answer(400, { name: 'X', message: 'a\0b\ud800' })).toMatchObject({
      detail: 'PayPal answered 400 X: a b\ufffd',
    });
  });
});

describe('a capture', () => {
  it('with a status that nobody knows decides nothing', () => {
    expect(CaptureReply.parse({ id: 'C1', status: 'constructor' }).state).toBe('pending');
  });

  it('that is declined is not paid by its completed order', () => {
    const order = {
      id: 'O1',
      status: 'COMPLETED',
      purchase_units: [{ payments: { captures: [{ id: 'C1', status: 'DECLINED' }] } }],
    };
    expect(OrderReply.parse(order).captures).toMatchObject([{ state: 'failed' }]);
  });
});

describe('the settings', () => {
  it.each([
    ['live', undefined, []],
    ['simulator', 'http://127.0.0.1:4100', []],
    ['live', 'http://127.0.0.1:4100', [expect.stringContaining('must not be set')]],
    ['simulator', undefined, [expect.stringContaining('is not set')]],
    ['simulator', 'https://api-m.paypal.com', [expect.stringContaining('names PayPal itself')]],
  ])('%s at %s', (paypalEnvironment, paypalUrl, problems) => {
    expect(checkPayPalSettings({ paypalEnvironment, paypalUrl } as PayPalSettings)).toEqual(problems);
  });
});

const OPENAPI = sharedData('paypal-openapi');
const WEBHOOKS = sharedData('paypal-webhooks');

describeWith({ 'shared data': OPENAPI && WEBHOOKS })("PayPal's own examples", () => {
  it('of errors are read as unknown, with their debug id', () => {
    const examples = new PayPalOpenApi(OPENAPI ?? '').documents.flatMap(({ components }) =>
      Object.entries(components.schemas).filter(([, { example }]) => example !== undefined),
    );
    expect(examples).toHaveLength(10);
    for (const [name, { example }] of examples) {
      expect(answer(Number(name.slice(-3)), example)).toEqual({
        kind: 'unknown',
        detail: expect.stringContaining('debug id 90957fca61718'),
      });
    }
  });

  it('of a created order, which lacks an id, is unknown until it has one', () => {
    const { paths } = JSON.parse(readFileSync(`${OPENAPI}/checkout_orders_v2.json`, 'utf8'));
    const { value } =
      paths['/v2/checkout/orders'].post.responses[201].content['application/json'].examples
        .orders_request_create;
    expect(answer(201, value)).toEqual({ kind: 'unknown', detail: expect.stringContaining('at id') });
    expect(answer(201, { ...value, id: 'O1' })).toMatchObject({
      value: { money: { amount: '100.00', currency: 'USD' } },
    });
  });

  it.each([
    ['completed', CaptureReply, { state: 'paid' }],
    ['pending', CaptureReply, { state: 'pending' }],
    ['declined', CaptureReply, { state: 'failed' }],
    [
      'refunded',
      RefundReply,
      { state: 'paid', refundedCaptureId: '0JF852973C016714D', at: '2018-08-15T19:13:29.000Z' },
    ],
  ])('of a %s capture, from a signed webhook, are read', (name, schema, expected) => {
    const { resource } = JSON.parse(readFileSync(`${WEBHOOKS}/payment-capture-${name}.body`, 'utf8'));
    expect(schema.parse(resource)).toMatchObject({ ...expected, money: { amount: resource.amount.value } });
  });
});
