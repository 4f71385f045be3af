import { describeIn, eventually, SeparateOutlay, sharedOutlay, type Outlay } from '#testing';
import { suppliedAgent, supplier, unique } from './directory.fixture.js';

const keyIdOf = async (api) => (await api.must('GET', '/v1/me')).id;
const revoke = (outlay, id) => outlay.admin.must('POST', `/v1/keys/${id}/revoke`);
const statusOf = async (outlay, { id }) => (await outlay.admin.must('GET', `/v1/payments/${id}`)).status;

describe('revoking a key', () => {
  let outlay: Outlay;
  beforeAll(async () => {
    outlay = await sharedOutlay();
  });

  it("ends its holds and its tasks' holds, leaves another key's, and lists its last day", async () => {
    const agent = await suppliedAgent(outlay, { approvalAbove: '10.00' }, { maxAmount: '99.00' });
    const [id, payee] = [await keyIdOf(agent.api), agent.payeeId];
    const paid = (await agent.pay('2.00', {}, { wait: 30 })).body;
    const task = await agent.openTask();
    const nested = await task.openTask();
    const held = [(await agent.pay('11.00')).body, (await nested.pay('12.00', { payee })).body];
    const denied = (await agent.pay('41.00', { currency: 'XXX' })).body;
    const asked = supplier(unique('asked'), [agent.name]);
    await task.api.must('POST', '/v1/payees', asked);
    const spare = await outlay.keyFor('agent', agent.name);
    const proposal = {
      mandateId: agent.name,
      amount: '13.00',
      currency: 'EUR',
      payee,
      audience: 'office',
      intent: 'purchase',
    };
    const kept = (await spare.send('POST', '/v1/payments', proposal, { 'idempotency-key': 'spare' })).body;

    const answer = await revoke(outlay, id);
    expect(answer).toMatchObject({
      holdsEnded: true,
      stopped: { holdCount: 2, holds: [{ id: held[1].id }, { id: held[0].id }] },
      activity: {
        payments: { count: 4, items: [denied, held[1], held[0], paid].map((each) => ({ id: each.id })) },
        totals: [
          { status: 'paid', count: 1, amount: '2.00' },
          { status: 'rejected', count: 2, amount: '23.00' },
        ],
        payeeRequests: { items: [{ id: asked.id, status: 'pending' }] },
      },
      keysMade: { items: [{ taskId: nested.mandate.id }, { taskId: task.mandate.id }] },
    });
    expect(await revoke(outlay, id)).toEqual(answer);
    const { items: keys } = await outlay.admin.must('GET', `/v1/keys?name=${agent.name}`);
    expect(keys.filter(({ parentRevokedAt }) => parentRevokedAt)).toMatchObject(
      [nested, task].map(({ mandate }) => ({ taskId: mandate.id, parentRevokedAt: answer.revokedAt })),
    );
    expect((await agent.approver.post(`/v1/payments/${held[0].id}/approve`)).status).toBe(409);
    expect((await outlay.admin.must('GET', `/v1/payments?keyId=${id}`)).items).toHaveLength(3);
    expect((await outlay.run('key', 'revoke', id)).stdout).toMatch(
      /Holds that ended: 2[^]*rejected +2 payments +23.00 EUR/,
    );

    expect(await statusOf(outlay, kept)).toBe('held');
    await agent.approver.must('POST', `/v1/payments/${kept.id}/reject`);
    expect((await outlay.admin.must('GET', `/v1/mandates/${agent.name}`)).budget.reserved).toBe('0.00');
  });

  it("lists what a person's key approved, and the keys that outlive it", async () => {
    const [admin, agent] = [await outlay.keyFor('admin'), await outlay.newAgent({ approvalAbove: '1.00' })];
    const both = await outlay.newAgent({ approvals: [{ above: '1.00', count: 2 }] });
    const held = [(await agent.pay('2.00')).body, (await both.pay('3.00')).body];
    for (const { id } of held) await admin.must('POST', `/v1/payments/${id}/approve`);
    const made = await admin.must('POST', '/v1/keys', { name: unique('made'), role: 'auditor' });
    const id = await keyIdOf(admin);
    expect(await revoke(outlay, id)).toMatchObject({
      activity: { approvals: { items: [{ id: held[1].id }, { id: held[0].id }] } },
      keysMade: { items: [{ id: made.id, revokedAt: null }] },
    });
    expect((await outlay.run('key', 'revoke', id)).stdout).toMatch(new RegExp(`${made.id}.*NOT REVOKED`));
  });
});

describeIn('kafka')('revoking a key while mandate-policy does not answer', () => {
  let outlay: SeparateOutlay;
  beforeAll(async () => {
    outlay = await SeparateOutlay.start({ processes: ['mandate-policy'] });
  }, 120_000);
  afterAll(() => outlay?.stop());

  it.each([
    ['is down', (policy) => policy.stop(), (policy) => policy.start()],
    ['hangs', (policy) => policy.signal('SIGSTOP'), (policy) => policy.signal('SIGCONT')],
  ])(
    'answers soon if it %s, and the holds end later without being approvable',
    async (_name, fail, mend) => {
      const agent = await outlay.newAgent({ approvalAbove: '1.00' });
      const [id, first, second] = [
        await keyIdOf(agent.api),
        (await agent.pay('2.00')).body,
        (await agent.pay('3.00')).body,
      ];
      await fail(outlay.replica('mandate-policy'));
      const startMs = performance.now();
      const { stdout, status } = await outlay.run('key', 'revoke', id);
      const elapsedMs = performance.now() - startMs;
      const refused = await agent.api.get('/v1/me');
      await mend(outlay.replica('mandate-policy'));
      expect([status, refused.status, stdout]).toEqual([0, 401, expect.stringContaining('not ended yet')]);
      expect(elapsedMs).toBeLessThan(8_000);

      expect((await outlay.admin.post(`/v1/payments/${first.id}/approve`)).status).toBe(409);
      await eventually(async () => expect(await statusOf(outlay, second)).toBe('rejected'));
      expect(await revoke(outlay, id)).toMatchObject({ holdsEnded: true, stopped: { holdCount: 2 } });
    },
    120_000,
  );
});
