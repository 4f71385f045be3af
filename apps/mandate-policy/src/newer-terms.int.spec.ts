import { describeIn } from '#testing';
import { startPolicy } from './policy.fixture.js';

describeIn('postgres')('terms that a newer release stored', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  /** Under an id that no replica has cached. */
  async function copyWith(mandate, terms) {
    const id = `${mandate.id}-copy`;
    await policy.database.query(
      `INSERT INTO mandates (id, root_id, chain, agent, terms, max_total, created_at)
       SELECT $2::text, root_id, ARRAY[$2::text], agent, (terms::jsonb || $3)::json, max_total, created_at FROM mandates WHERE id = $1`,
      [mandate.id, id, terms],
    );
    return { id };
  }

  it.each([
    ['a term', { maxPerWeekday: '1.00' }],
    ['a period', { limits: [{ period: 'fortnight', maxAmount: '1.00' }] }],
    ['a part of a limit', { limits: [{ period: 'day', maxAmount: '50.00', perMoon: true }] }],
    ['a rail', { payees: [{ id: 'bookshop', name: 'Bookshop', rail: 'cheque', account: 'a@example.com' }] }],
  ])('deny a payment when %s is unknown, and stay readable', async (_name, terms) => {
    const mandate = await copyWith(await policy.register(), terms);
    expect(await policy.propose(mandate, '5.00')).toMatchObject({
      verdict: 'DENY',
      rule: 'mandate',
      reason: 'unsupported',
    });
    expect(await policy.call('GET', `/v1/mandates/${mandate.id}`)).toMatchObject({
      ...terms,
      budget: { reserved: '0.00' },
    });
    expect(await policy.call('POST', `/v1/mandates/${mandate.id}/tasks`, { task: 'run' })).toMatchObject({
      status: 409,
    });
    expect(await policy.call('POST', `/v1/mandates/${mandate.id}/revoke`)).toMatchObject({
      status: 'revoked',
    });
  });

  it("decide as before under terms that only pass today's limits on requests", async () => {
    const mandate = await copyWith(await policy.register(), { audiences: ['office', 'a'.repeat(500)] });
    expect(await policy.propose(mandate, '5.00')).toMatchObject({ verdict: 'ALLOW' });
  });
});
