import { describeWith, sharedData } from '#testing';
import {
  isDataUnavailable,
  isResultSetTooLarge,
  payoutRequest,
  type Failure,
  type PayPalClient,
} from './index.js';
import { Simulated, terms, valueOf } from './simulated.fixture.js';

const SHOP = 'shop@example.com';
const DAY_MS = 86_400_000;

let paypal: Simulated;
let client: PayPalClient;

beforeAll(async () => {
  paypal = await Simulated.start();
  client = paypal.client();
});
afterAll(() => paypal.close());

const tokenCalls = (): number => paypal.tap.calls.filter(({ path }) => path === '/v1/oauth2/token').length;
const simulatedNow = async (): Promise<number> =>
  Date.parse((await paypal.post<{ now: string }>('clock')).now);

describe('reports', () => {
  it('pages through a search whose rows add up to the change in balance', async () => {
    await paypal.post('clock', { advanceSeconds: 5 });
    const from = new Date(await simulatedNow());
    await client.sendPayout(payoutRequest(terms('100.00', 'GBP'), SHOP));
    await paypal.post('transfers', {
      amount: '7.00',
      currency: 'GBP',
      receiver: 'cafe@example.com',
      reference: 'copied',
    });
    await paypal.post('rows', { code: 'T0400', amount: '-1.00', currency: 'GBP' });
    await paypal.post('clock', { advanceSeconds: 5 });
    const to = new Date(await simulatedNow());
    const reader = paypal.client({ clientId: 'reader' });
    const pages = await Promise.all(
      [1, 2, 3].map(async (page) =>
        valueOf(await reader.searchTransactions({ from, to, page, pageSize: 2 })),
      ),
    );
    expect(pages[0]).toMatchObject({ totalItems: 5, totalPages: 3 });
    expect(pages.flatMap(({ rows }) => rows)).toMatchObject([
      { code: 'T1503', money: { amount: '-102.00' } },
      {
        code: 'T0001',
        status: 'S',
        money: { amount: '-100.00' },
        fee: { amount: '-2.00' },
        counterpartyEmail: SHOP,
      },
      { code: 'T1105', money: { amount: '102.00' } },
      { code: 'T0000', money: { amount: '-7.00' }, customField: 'copied' },
      { code: 'T0400' },
    ]);
    expect(valueOf(await reader.readBalances(from)).totals).toContainEqual({
      amount: '1000000000.00',
      currency: 'GBP',
    });
    expect(valueOf(await reader.readBalances(to)).totals).toContainEqual({
      amount: '999999890.00',
      currency: 'GBP',
    });
  });

  it('tells late data, too many results and too wide a window apart', async () => {
    const now = await simulatedNow();
    const search = (fromMs: number): Promise<unknown> =>
      client.searchTransactions({ from: new Date(now - fromMs), to: new Date(now) });
    await paypal.post('settings', { searchResultCap: 1 });
    const failures = [await search(DAY_MS), await search(32 * DAY_MS)];
    await paypal.post('settings', { searchResultCap: 10_000, searchLagSeconds: 3_600 });
    failures.push(await search(60_000));
    expect(
      (failures as Failure[]).map((failure) => [
        failure.kind,
        isResultSetTooLarge(failure),
        isDataUnavailable(failure),
      ]),
    ).toEqual([
      ['refused', true, false],
      ['refused', false, false],
      ['refused', false, true],
    ]);
    const late = valueOf(
      await client.searchTransactions({ from: new Date(now - DAY_MS), to: new Date(now) }),
    );
    expect(Date.parse(late.endsAt ?? '')).toBeLessThan(now - 3_000_000);
  });
});

describe('a thousand payments at once', () => {
  let from: Date;

  it('share one renewal of a token that has died', async () => {
    await paypal.post('clock', { advanceSeconds: 5 });
    from = new Date(await simulatedNow());
    valueOf(await client.readBalances());
    await paypal.control.must('DELETE', '/_sim/tokens');
    const before = tokenCalls();
    const replies = await Promise.all(
      Array.from({ length: 1_000 }, () => client.sendPayout(payoutRequest(terms('1.00'), SHOP))),
    );
    expect(replies.filter(({ kind }) => kind !== 'ok')).toEqual([]);
    expect(tokenCalls() - before).toBe(1);
  });

  it('each have an event, which only their own app can list', async () => {
    const to = new Date(await simulatedNow());
    const ids = new Set<string>();
    let cursor: string | undefined;
    do {
      const page = valueOf(await client.listWebhookEvents({ from, to, cursor }));
      page.items.forEach(({ id }) => ids.add(id));
      cursor = page.next ?? undefined;
    } while (cursor);
    expect(ids.size).toBe(1_000);
    expect(valueOf(await client.listWebhookEvents({ from, to })).items[0]?.event_type).toBe(
      'PAYMENT.PAYOUTS-ITEM.SUCCEEDED',
    );
    expect(
      valueOf(await paypal.client({ clientId: 'reader' }).listWebhookEvents({ from, to })).items,
    ).toEqual([]);
  });
});

describeWith({ 'shared data': sharedData('paypal-openapi') })("PayPal's OpenAPI files", () => {
  it('accept every request that was sent above', () => {
    expect(paypal.tap.calls.length).toBeGreaterThan(2_000);
    expect(paypal.tap.requestFaults()).toEqual([]);
  });
});
