import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, until, type Agent, type Outlay } from '#testing';

export const LARGE = { maxTotal: '9000.00' };

export const payMany = (agent: Agent, count: number, amount = '1.00', changes = {}) =>
  Promise.all(
    Array.from({ length: count }, async () => {
      const { status, body } = await agent.pay(amount, changes);
      expect(status).toBe(201);
      return body;
    }),
  );

export const change = ({ admin }: Outlay, { mandate }: Agent, verb: string, body = {}) =>
  admin.must('POST', `/v1/mandates/${mandate.id}/${verb}`, body);

export const read = ({ admin }: Outlay, { id }) => admin.must('GET', `/v1/payments/${id}`);

export const reaches = (outlay: Outlay, payment, status: string) =>
  until(async () => {
    const now = await read(outlay, payment);
    expect(now).toMatchObject({ status });
    return now;
  });

export const hasBudget = (agent: Agent, expected: object) =>
  eventually(async () => expect(await agent.budget()).toMatchObject(expected));

/** The executor has these approvals, and has had the time to send them. */
export async function executorHasSeen(outlay: Outlay, payments: readonly { id: string }[]): Promise<void> {
  const ids = payments.map(({ id }) => id);
  await until(
    async () =>
      (await outlay.sql('SELECT FROM payment_executor.work WHERE payment_id = ANY($1)', [ids])).length ===
      ids.length,
  );
  await sleep(1_200);
}

export const expectHonestLedger = ({ admin }: Outlay) =>
  eventually(async () =>
    expect(await admin.must('GET', '/v1/ledger/verify')).toMatchObject({
      intact: true,
      behind: 0,
      faults: [],
    }),
  );
