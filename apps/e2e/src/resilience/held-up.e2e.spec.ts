import pg from 'pg';
import { describeIn, officeTerms, startOutlay, until, type Outlay } from '#testing';

const times = <Result>(count: number, make: (index: number) => Result): Result[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** Each test stops a request at a lock of its own making, and shows what is answered meanwhile. None measures time. */
describeIn('postgres')('while one request is held up', () => {
  let outlay: Outlay;

  beforeAll(async () => {
    outlay = await startOutlay();
    const limits = [{ period: 'year', maxAmount: '9000.00' }];
    await outlay.admin.must('POST', '/v1/budgets', { name: 'all', currency: 'EUR', limits });
  });
  afterEach(() => outlay.admin.must('POST', '/v1/unfreeze'));
  afterAll(() => outlay?.stop());

  /** Runs `meanwhile` once `waiters` statements have waited for longer than a shared batch does. */
  async function behind<Answer>(
    lock: string,
    start: () => Promise<Answer>[],
    meanwhile: () => Promise<unknown>,
    waiters = 1,
  ): Promise<Answer[]> {
    const gate = new pg.Client({ connectionString: outlay.database?.url });
    await gate.connect();
    let answers: Promise<Answer>[];
    try {
      await gate.query(`SET search_path = mandate_policy; BEGIN; ${lock}`);
      answers = start();
      await until(async () => {
        const waiting = await outlay.sql(
          `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
           AND now() - query_start > interval '700 ms'`,
        );
        return waiting.length >= waiters;
      });
      await meanwhile();
    } finally {
      await gate.end();
    }
    return Promise.all(answers);
  }

  const freeze = async () => expect((await outlay.admin.must('POST', '/v1/freeze')).frozen).toBe(true);

  it("a locked mandate delays neither another agent's payment nor a freeze, whatever waits for it", async () => {
    const [stuck, bystander] = [await outlay.newAgent({ approvalAbove: '1.00' }), await outlay.newAgent()];
    const holds = await Promise.all(times(12, () => stuck.pay('2.00')));
    let early;
    const answers = await behind(
      `SELECT FROM streams WHERE id = '${stuck.mandate.id}' FOR UPDATE`,
      () => {
        const checks = times(20, () => stuck.api.post('/v1/checks', stuck.proposal('1.00')));
        early = bystander.pay('1.00');
        return [
          ...checks,
          ...times(12, () => stuck.api.post(`/v1/mandates/${stuck.mandate.id}/tasks`, { task: 'errand' })),
          ...holds.map(({ body }) => outlay.admin.post(`/v1/payments/${body.id}/reject`)),
        ];
      },
      async () => {
        expect((await early).body.verdict).toBe('ALLOW');
        expect((await bystander.pay('2.00', {}, { wait: 60 })).body.status).toBe('paid');
        await freeze();
      },
      3,
    );
    expect(answers.filter(({ status }) => status >= 300)).toEqual([]);
  });

  it('a freeze overtakes a decision and an approval that have read their state, and both then obey it', async () => {
    const terms = { budgets: ['all'], approvalAbove: '5.00' };
    const [payer, asker] = [await outlay.newAgent(terms), await outlay.newAgent(terms)];
    const held = (await asker.pay('6.00')).body;
    const [payment, approval] = await behind(
      `SELECT FROM budgets WHERE id = 'budget/all' FOR UPDATE`,
      () => [payer.pay('1.00'), outlay.admin.post(`/v1/payments/${held.id}/approve`)],
      freeze,
      2,
    );
    expect(payment?.body).toMatchObject({ verdict: 'DENY', reason: 'frozen' });
    expect(approval).toMatchObject({ status: 409, body: { detail: expect.stringContaining('frozen') } });
  });

  it('a freeze needs no connection from a pool that other requests have filled', async () => {
    await behind('LOCK TABLE issuers', () => times(14, () => outlay.admin.get('/v1/issuers')), freeze, 10);
  });

  it.each(['amended', 'revoked'])(
    'a mandate that is being %s ends its holds without holding the budget that it shares',
    async (change) => {
      const terms = { name: change, budgets: ['all'], approvalAbove: '1.00' };
      const [holder, sharer] = [await outlay.newAgent(terms), await outlay.newAgent({ budgets: ['all'] })];
      const held = (await holder.pay('6.00')).body;
      const used = async () => (await outlay.admin.must('GET', '/v1/budgets/all')).limitUsage[0].usedCount;
      const before = await used();
      const amended = officeTerms(holder.mandate.agent, {
        ...terms,
        supersedes: change,
        maxPerPayment: '5.00',
      });
      const [answer] = await behind(
        `SELECT FROM payments WHERE id = '${held.id}' FOR UPDATE`,
        () => [
          change === 'amended'
            ? outlay.admin.post('/v1/mandates', amended)
            : outlay.admin.post(`/v1/mandates/${change}/revoke`),
        ],
        async () => {
          expect((await sharer.pay('1.00')).body.verdict).toBe('ALLOW');
          await freeze();
        },
      );
      expect(answer?.body).toMatchObject({ stopped: { holdCount: 1 } });
      expect(await used()).toBe(before);
    },
  );
});
