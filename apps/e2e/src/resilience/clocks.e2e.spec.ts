import { join } from 'node:path';
import { writeFileSync } from 'node:fs';
import { describeIn, SeparateOutlay, storedEvents, until } from '#testing';
import { exportedEvents } from '../ledger-export.fixture.js';

const MINUTE_MS = 60_000;
const inMinutes = (minutes: number): string => new Date(Date.now() + minutes * MINUTE_MS).toISOString();

describeIn('separate')('replicas whose clocks are 20 minutes off', () => {
  let outlay: SeparateOutlay;

  beforeAll(async () => {
    outlay = await SeparateOutlay.start({
      processes: ['mandate-policy', 'gateway'],
      replicas: { 'mandate-policy': 2 },
    });
    await Promise.all(
      [...outlay.replicas.filter(({ part }) => part === 'mandate-policy'), outlay.replica('gateway')].map(
        async (replica, index) => {
          await replica.kill();
          replica.skewClock((index === 0 ? -20 : 20) * MINUTE_MS);
          await replica.start();
        },
      ),
    );
  }, 180_000);
  afterAll(() => outlay?.stop());

  /** The gateway takes the replicas in turn, so six calls reach both. */
  async function sixTimes<Result>(call: () => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    for (let time = 0; time < 6; time++) results.push(await call());
    return results;
  }

  it('keep to a rolling limit, and to a window that only the true time is in', async () => {
    const agent = await outlay.newAgent({
      limits: [{ rolling: 'PT10M', maxAmount: '10.50' }],
      validFrom: inMinutes(-5),
      validUntil: inMinutes(5),
    });
    const answers = await sixTimes(async () => (await agent.pay('5.00')).body);
    expect(answers.map(({ verdict, reason }) => reason ?? verdict)).toEqual([
      ...['ALLOW', 'ALLOW'],
      ...['period', 'period', 'period', 'period'],
    ]);
  });

  it('let no hold or key expire early', async () => {
    const agent = await outlay.newAgent({ approvalAbove: '1.00', holdFor: 'PT5M' });
    const { key } = await outlay.admin.must('POST', '/v1/keys', {
      name: 'brief',
      role: 'approver',
      expiresAt: inMinutes(5),
    });
    const approver = outlay.admin.withKey(key);
    const holds = await sixTimes(async () => (await agent.pay('2.00')).body);
    for (const { id } of holds) await approver.must('POST', `/v1/payments/${id}/approve`);
    for (const { id } of holds)
      expect((await agent.api.must('GET', `/v1/payments/${id}?wait=60`)).status).toBe('paid');
  });

  it("date their events by the database's clock, and the audit agrees", async () => {
    const approvals = await until(async () => {
      const found = await exportedEvents(outlay, 'payment.approved');
      expect(found).toHaveLength(8);
      return found;
    });
    for (const { time, data } of approvals)
      expect(Date.parse(data.deadline) - Date.parse(time)).toBe(15 * MINUTE_MS);
    const lastTimes = new Map();
    for (const { event } of await storedEvents(outlay, 'mandate_policy')) {
      const atMs = Date.parse(event.time);
      expect(atMs).toBeGreaterThanOrEqual(lastTimes.get(event.streamid) ?? Date.now() - 5 * MINUTE_MS);
      expect(atMs).toBeLessThanOrEqual(Date.now());
      lastTimes.set(event.streamid, atMs);
    }
    expect(lastTimes.size).toBeGreaterThan(0);
    const file = join(outlay.folder, 'export.jsonl');
    writeFileSync(file, (await outlay.admin.get('/v1/ledger/export')).bytes);
    expect(await outlay.run('verify', file, '--key', outlay.access.ledgerKey)).toMatchObject({ status: 0 });
  });
});
