import { describeIn } from '#testing';
import { startPolicy } from './policy.fixture.js';

describeIn('postgres')('stored terms', () => {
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

  it("decide as before under terms that only pass today's limits on requests", async () => {
    const mandate = await copyWith(await policy.register(), { audiences: ['office', 'a'.repeat(500)] });
    expect(await policy.propose(mandate, '5.00')).toMatchObject({ verdict: 'ALLOW' });
  });
});
