import { describeIn } from '#testing';
import { COLLECT_CLUES } from '../migrations/1801000006000-facts-from-events.js';
import { startPolicy } from '../policy.fixture.js';
import { findMisdated } from './misdated-payments.js';

describeIn('postgres')('payments that an earlier release dated by a wrong clock', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  const proposeAt = async (time, mandate, amount = '6.00') => {
    await policy.travelTo(`2027-03-01T${time}:00Z`);
    return policy.propose(mandate, amount);
  };
  async function upgradeAt(time, approvalSeconds = 900) {
    await policy.travelTo(`2027-03-01T${time}:00Z`);
    await policy.database.transaction(async (tx) => {
      await policy.unpackEvents(tx);
      await tx.query(`DELETE FROM misdated_payments; ${COLLECT_CLUES}`);
    });
    await findMisdated(policy.database, approvalSeconds);
  }
  const limit = { rolling: 'PT30M', maxAmount: '10.00' };

  it.each([
    ['a limit', () => ({ limits: [limit] }), 'DENY'],
    ['a limit per payee', () => ({ limits: [{ ...limit, per: 'payee' }] }), 'DENY'],
    ['a tier', () => ({ approvals: [{ above: '10.00', count: 1, within: 'PT30M' }] }), 'HOLD'],
    [
      'a shared budget',
      async () => {
        await policy.call('POST', '/v1/budgets', { name: 'all', currency: 'EUR', limits: [limit] });
        return { budgets: ['all'] };
      },
      'DENY',
    ],
  ])('count in %s from the time of the decision before them', async (_name, terms, verdict) => {
    const mandate = await policy.register(await terms());
    await proposeAt('12:00', mandate, '0.01');
    await proposeAt('11:40', mandate);
    await upgradeAt('12:05');
    expect(await proposeAt('12:25', mandate)).toMatchObject({ verdict });
    if (verdict === 'DENY') expect(await proposeAt('12:31', mandate)).toMatchObject({ verdict: 'ALLOW' });
  });

  it('count from the time that their deadline shows, until they are freed', async () => {
    const mandate = await policy.register({ limits: [limit] });
    const payment = await proposeAt('14:00', mandate);
    // Its deadline is 14:15, so under this setting the database's clock showed 14:14.
    await upgradeAt('14:20', 60);
    await policy.rebuild();
    expect(await proposeAt('14:40', mandate)).toMatchObject({ reason: 'period', remaining: '3.75' });
    await policy.report(payment, mandate.id, 'failed');
    expect(await proposeAt('14:41', mandate)).toMatchObject({ verdict: 'ALLOW' });
  });

  it("count at once if they lie in the future, and do not move a later approval from the database's time", async () => {
    const mandate = await policy.register({ limits: [limit] });
    await proposeAt('16:20', mandate);
    expect(await proposeAt('16:00', mandate)).toMatchObject({ reason: 'period' });
    expect((await proposeAt('16:01', mandate, '1.00')).decidedAt).toContain('T16:01');
  });
});
