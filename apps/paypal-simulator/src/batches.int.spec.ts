import { Api } from '#testing';
import { simulatorOptionsFromEnv, startSimulator, type RunningSimulator } from './index.js';

interface Batch {
  batch_header: { payout_batch_id: string; batch_status: string; amount: object; fees: object };
  items: { payout_item_id: string; transaction_id?: string; transaction_status?: string }[];
}
interface Row {
  transaction_id: string;
  transaction_event_code: string;
  transaction_amount: { value: string };
  paypal_reference_id?: string;
}

let simulator: RunningSimulator;
let api: Api;

beforeEach(async () => {
  simulator = await startSimulator(simulatorOptionsFromEnv({ OUTLAY_PORT: '0' }));
  const { body } = await new Api(simulator.url).post<{ access_token: string }>(
    '/v1/oauth2/token',
    'grant_type=client_credentials',
    {
      authorization: `Basic ${btoa('simulator-spender:simulator-spender-secret')}`,
      'content-type': 'application/x-www-form-urlencoded',
    },
  );
  api = new Api(simulator.url, body.access_token);
});
afterEach(() => simulator.close());

const control = (path: string, body: object): Promise<unknown> => api.must('POST', `/_sim/${path}`, body);
const send = (...names: string[]) =>
  api.post<Batch>('/v1/payments/payouts', {
    sender_batch_header: {},
    items: names.map((name) => ({
      receiver: `${name}@example.com`,
      amount: { value: '10.00', currency: 'EUR' },
    })),
  });
const read = ({ body }: { body: Batch }): Promise<Batch> =>
  api.must('GET', `/v1/payments/payouts/${body.batch_header.payout_batch_id}`);

async function rows(): Promise<Row[]> {
  const [from, to] = [-60_000, 600_000].map((offsetMs) => new Date(Date.now() + offsetMs).toISOString());
  const page = await api.must<{ transaction_details: { transaction_info: Row }[] }>(
    'GET',
    `/v1/reporting/transactions?start_date=${from}&end_date=${to}`,
  );
  return page.transaction_details.map(({ transaction_info }) => transaction_info);
}

describe('a batch', () => {
  it('has totals, one hold, and a release for each item', async () => {
    expect((await read(await send('a', 'b'))).batch_header).toMatchObject({
      amount: { currency: 'EUR', value: '20.00' },
      fees: { currency: 'EUR', value: '0.40' },
    });
    expect(
      (await rows()).map((row) => `${row.transaction_event_code} ${row.transaction_amount.value}`),
    ).toEqual(['T1503 -20.40', 'T0001 -10.00', 'T1105 10.20', 'T0001 -10.00', 'T1105 10.20']);
  });

  it.each([
    ['failed', ['FAILED', 'FAILED'], 2],
    ['pending', ['PENDING', 'PENDING'], 0],
    ['no_status', [undefined, undefined], 0],
    ['unlisted', [], 0],
  ])('can be denied after it was accepted, with its items %s', async (deniedBatchItems, statuses, told) => {
    await control('settings', { deniedBatchItems });
    await control('faults', { fault: 'deny_batch', delayMs: 60_000 });
    const sent = await send('a', 'b');
    expect((await read(sent)).batch_header.batch_status).toBe('PENDING');
    await control('clock', { advanceSeconds: 60 });
    const { batch_header, items } = await read(sent);
    expect(batch_header.batch_status).toBe('DENIED');
    expect(items.map((item) => item.transaction_status)).toEqual(statuses);
    expect([await rows(), await api.must('GET', '/_sim/transfers')]).toEqual([[], []]);
    const { events } = await api.must<{ events: { event_type: string }[] }>(
      'GET',
      '/v1/notifications/webhooks-events',
    );
    const types = events.map((event) => event.event_type);
    expect(types).toContain('PAYMENT.PAYOUTSBATCH.DENIED');
    expect(types.filter((type) => type.includes('ITEM'))).toHaveLength(told);
  });

  it('is refused whole for one receiver, which PayPal names or does not', async () => {
    expect(await send('a', 'refused-1', 'refused-2')).toMatchObject({
      status: 400,
      body: { details: [{ field: 'items[1].receiver' }] },
    });
    const blocked = await send('a', 'blocked');
    expect([blocked.status, blocked.bytes.includes('items[')]).toEqual([400, false]);
    expect(await api.must('GET', '/_sim/transfers?all=true')).toEqual([]);
  });

  it('gets 429 for a minute after too many refusals, and 403 without permission', async () => {
    await control('settings', { payoutRefusalsPerMinute: 2 });
    await send('refused');
    expect((await send('a')).status).toBe(201);
    await send('blocked');
    expect(await send('a')).toMatchObject({ status: 429, body: { name: 'RATE_LIMIT_VALIDATION_FAILURES' } });
    await control('clock', { advanceSeconds: 60 });
    expect((await send('a')).status).toBe(201);
    await control('settings', { payoutsAuthorized: false });
    expect(await send('a')).toMatchObject({ status: 403, body: { name: 'AUTHORIZATION_ERROR' } });
  });
});

it.each([false, true])('a cancelled item comes back, under a new id: %s', async (returnedItemHasNewId) => {
  await control('settings', { returnedItemHasNewId });
  const [item] = (await read(await send('unregistered'))).items;
  const cancelled = await api.must('POST', `/v1/payments/payouts-item/${item?.payout_item_id}/cancel`, {});
  const back = (await rows()).find((row) => row.transaction_event_code === 'T1115');
  expect(back?.paypal_reference_id).toBe(item?.transaction_id);
  expect(cancelled).toMatchObject({
    payout_item_id: item?.payout_item_id,
    transaction_status: 'RETURNED',
    transaction_id: (returnedItemHasNewId ? back : item)?.transaction_id,
  });
});
