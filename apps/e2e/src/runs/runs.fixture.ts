import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { runInProcess, until, type Agent, type InProcessOutlay, type Outlay } from '#testing';
import { unique } from '../directory.fixture.js';

export const DAY_MS = 86_400_000;
export const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();

/** An agent whose mandate lists the payees `p0`, `p1` and so on. `accountOf` may give one an account that the simulator treats specially. */
export function payrollAgent(
  outlay: Outlay,
  count: number,
  changes = {},
  accountOf = (_nth: number) => 'paid',
) {
  const domain = `${unique('school')}.example`;
  const payees = Array.from({ length: count }, (_, nth) => ({
    id: `p${nth}`,
    name: `Instructor ${nth}`,
    rail: 'payout',
    account: `${accountOf(nth)}.${nth}@${domain}`,
  }));
  return outlay.newAgent({
    payees,
    maxPerPayment: '500.00',
    maxTotal: '100000.00',
    repeatWindow: undefined,
    ...changes,
  });
}

export const itemsOf = (count: number, amount = '10.00') =>
  Array.from({ length: count }, (_, nth) => ({ payee: `p${nth}`, amount }));

export function sendRun(
  { api, mandate }: Agent,
  items: object[],
  changes = {},
  { key = randomUUID(), query = '' } = {},
) {
  const body = {
    mandateId: mandate.id,
    name: `Run ${key}`,
    currency: 'EUR',
    audience: 'office',
    intent: 'purchase',
    items,
    ...changes,
  };
  return api.post(`/v1/runs${query}`, body, { 'idempotency-key': key });
}

export const readRun = ({ admin }: Outlay, { id }) => admin.must('GET', `/v1/runs/${id}`);

export const itemsIn = async ({ admin }: Outlay, { id }, query = '') =>
  (await admin.must('GET', `/v1/runs/${id}/items?limit=500${query}`)).items;

export const runReaches = (outlay: Outlay, run, expected: object) =>
  until(async () => {
    const now = await readRun(outlay, run);
    expect(now).toMatchObject(expected);
    return now;
  });

/** How often each of the agent's payees was paid, in their order. */
export async function timesPaid({ simulator }: Outlay, { mandate }: Agent): Promise<number[]> {
  const transfers = await simulator.must('GET', '/_sim/transfers');
  return mandate.payees.map(({ account }) => transfers.filter(({ receiver }) => receiver === account).length);
}

/** For the end of a spec, whose tests have left runs and payments in every state. */
export async function expectSameAfterRebuild(outlay: InProcessOutlay): Promise<void> {
  const tables = [
    'mandate_policy.runs',
    'mandate_policy.payments',
    'mandate_policy.budgets',
    'reconciliation.payments',
  ];
  const read = () =>
    Promise.all(
      tables.map((table) => outlay.sql(`SELECT to_jsonb(row) AS row FROM ${table} AS row ORDER BY 1`)),
    );
  await outlay.whileStopped(async () => {
    const before = await read();
    for (const service of ['mandate-policy', 'reconciliation'])
      expect(
        await runInProcess(['rebuild', service, '--data', join(outlay.folder, 'data')], {
          OUTLAY_DATABASE_URL: outlay.database.url,
        }),
      ).toMatchObject({ status: 0 });
    expect(await read()).toEqual(before);
  });
}
