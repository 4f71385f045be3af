import { describeIn, eventually } from '#testing';
import { readStreams } from '#eventing';
import { startPolicy } from '../policy.fixture.js';

describeIn('postgres')('a revoked key', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy.stop());

  const note = (revokedKeyId, keyIds) =>
    policy.call('POST', '/internal/revocations', {
      revokedKeyId,
      revokedAt: '2027-01-01T00:00:00.000Z',
      keyIds,
    });
  const keyOf = (id) => ({ id, name: 'buyer', role: 'agent' });

  it('has no proposal decided and no approval taken that arrives after the revocation', async () => {
    const mandate = await policy.register({ approvalAbove: '1.00' });
    const hold = await policy.propose(mandate, '2.00');
    await note('key-late', ['key-late']);
    for (const amount of ['1.00', '3.00'])
      expect(await policy.propose(mandate, amount, {}, keyOf('key-late'))).toBeUndefined();
    const late = { id: 'key-late', name: 'ann', role: 'approver' };
    expect(await policy.call('POST', `/v1/payments/${hold.id}/approve`, {}, late)).toMatchObject({
      status: 401,
    });
    expect((await policy.call('GET', `/v1/payments?mandateId=${mandate.id}`)).items).toMatchObject([
      { status: 'held' },
    ]);
    await policy.call('POST', `/v1/payments/${hold.id}/reject`, {});
  });

  it('cannot have a hold approved that a crash left open, and such a hold ends by itself', async () => {
    const mandate = await policy.register({ approvalAbove: '1.00' });
    const answered = await policy.propose(mandate, '2.00', {}, keyOf('key-left'));
    const left = await policy.propose(mandate, '3.00', {}, keyOf('key-left'));
    await note('key-left', ['key-left']);
    expect(await policy.call('POST', `/v1/payments/${answered.id}/approve`, {})).toMatchObject({
      status: 409,
    });
    await eventually(async () => {
      for (const { id } of [answered, left])
        expect(await policy.call('GET', `/v1/payments/${id}`)).toMatchObject({
          status: 'rejected',
          statusDetail: 'The key that proposed it was revoked.',
        });
    });
    expect((await policy.call('GET', `/v1/mandates/${mandate.id}`)).budget.reserved).toBe('0.00');
  });

  it('shows the next approver that it gave an approval', async () => {
    const mandate = await policy.register({ approvals: [{ above: '1.00', count: 2 }] });
    const { id } = await policy.propose(mandate, '4.00');
    const ann = { id: 'key-ann', name: 'ann', role: 'approver' };
    expect((await policy.call('POST', `/v1/payments/${id}/approve`, {}, ann)).concerns).toBeUndefined();
    await note(ann.id, [ann.id]);
    expect((await policy.call('GET', '/v1/approvals')).items).toMatchObject([
      { id, concerns: [{ reason: 'approver_revoked', message: expect.stringContaining('ann') }] },
    ]);
  });

  it('is recorded once however often it is told, and survives a rebuild', async () => {
    await note('key-task', ['key-task']);
    await Promise.all([1, 2, 3].map(() => note('key-parent', ['key-parent', 'key-task'])));
    expect(await readStreams(policy.database, ['revocation/key-parent'])).toHaveLength(1);
    const rows = () => policy.database.query('SELECT * FROM revoked_keys ORDER BY 1, 2');
    const before = await rows();
    await policy.rebuild();
    expect(await rows()).toEqual(before);
    expect(before.filter((row) => row.key_id === 'key-task')).toHaveLength(2);
  });
});
