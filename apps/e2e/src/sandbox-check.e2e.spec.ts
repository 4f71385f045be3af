import { simulatorOptionsFromEnv, startSimulator, type RunningSimulator } from '#paypal-simulator';
import { Api, PayPalTap, runInProcess, runOutlay, type Settings } from '#testing';

let simulator: RunningSimulator;
let tap: PayPalTap;
let control: Api;
let settings: Settings;

beforeAll(async () => {
  simulator = await startSimulator(simulatorOptionsFromEnv({ OUTLAY_PORT: '0' }));
  control = new Api(simulator.url);
  tap = await PayPalTap.start();
  tap.target = simulator.url;
  settings = {
    OUTLAY_PAYPAL_ENVIRONMENT: 'simulator',
    OUTLAY_PAYPAL_URL: tap.url,
    OUTLAY_PAYPAL_CLIENT_ID: 'simulator-spender',
    OUTLAY_PAYPAL_CLIENT_SECRET: 'simulator-spender-secret',
  };
});
afterAll(() => Promise.all([tap.close(), simulator.close()]));

const CHECK = ['sandbox-check', '--receiver', 'shop@example.com'];

it('moves money once on each rail, and passes', async () => {
  const { id } = await control.must<{ id: string }>('POST', '/_sim/captures', {
    amount: '5.00',
    currency: 'USD',
  });
  tap.intercept = async ({ method, path, reply }) => {
    if (method === 'GET' && !reply && path.includes('/orders/'))
      await control.post(`/_sim/orders/${path.split('/')[4]}/approve`, {});
    return true;
  };
  const { status, stdout } = await runOutlay([...CHECK, '--capture', id, '--wait-for-payer', '30'], settings);
  expect([status, stdout.match(/^(failed|skipped|warning).*/gm)]).toEqual([0, null]);
  expect(await control.must('GET', '/_sim/transfers')).toMatchObject([
    { kind: 'payout' },
    { kind: 'capture' },
    { kind: 'refund' },
  ]);
});

it.each([
  [
    { searchDate: 'initiated', pendingInBalance: 'all' },
    /initiation\. .*T0300 credits .* count from their start/,
  ],
  [
    { searchDate: 'updated', pendingInBalance: 'debits' },
    /last update\. .*T0300 credits .* count only on completion/,
  ],
])('says which readings held under %j', async (readings, said) => {
  const ago = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString();
  await control.must('POST', '/_sim/settings', readings);
  await control.must('POST', '/_sim/rows', {
    code: 'T0300',
    amount: '40.00',
    currency: 'USD',
    at: ago(5),
    completedAt: ago(2),
  });
  await control.must('POST', '/_sim/rows', { code: 'T2103', amount: '-7.00', currency: 'USD', at: ago(3) });
  const { status, stdout } = await runInProcess(CHECK, settings);
  expect([status, stdout]).toEqual([0, expect.stringMatching(said)]);
  expect(stdout).toMatch(/^ok +the rows add up.+\d+\.00 USD is withheld/m);
  expect(stdout).toContain('with a hold and its release. It carries our reference');
});

it('fails where search lacks a row, and warns where the event list is late', async () => {
  await control.must('POST', '/_sim/settings', { eventListLagSeconds: 163 });
  await control.must('POST', '/_sim/rows', {
    code: 'T0000',
    amount: '-9.00',
    currency: 'USD',
    at: new Date(Date.now() - 9 * 86_400_000).toISOString(),
  });
  await control.must('POST', '/_sim/faults', { fault: 'search_omits_row' });
  const { status, stdout } = await runInProcess([...CHECK, '--wait-for-event', '0'], settings);
  await control.must('POST', '/_sim/settings', { eventListLagSeconds: 0 });
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^failed +the rows add up.+by 9.00 USD/m)]);
  expect(stdout).toMatch(/^warning +the event list/m);
});

it('fails where PayPal forgets a key', async () => {
  tap.intercept = async ({ path, reply }) => {
    if (reply && path === '/v1/payments/payouts')
      await control.post('/_sim/clock', { advanceSeconds: 31 * 86_400 });
    return true;
  };
  const { status, stdout } = await runInProcess(CHECK, settings);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^failed +a repeated payout points to the first/m);
  expect(stdout).toMatch(/^skipped +the refund/m);
});

it('refuses to run live', async () => {
  const before = tap.calls.length;
  const live = { ...settings, OUTLAY_PAYPAL_ENVIRONMENT: 'live' };
  const { status, stdout, stderr } = await runInProcess(CHECK, live);
  expect(status).not.toBe(0);
  expect(stdout + stderr).toContain('never runs live');
  expect(tap.calls).toHaveLength(before);
});
