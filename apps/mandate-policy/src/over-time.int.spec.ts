import { describeIn, eventually } from '#testing';
import { startPolicy } from './policy.fixture.js';

describeIn('postgres')('budgets over time', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy?.stop());

  const proposeAt = async (instant, mandate, amount = '10.00', changes = {}) => {
    await policy.travelTo(instant);
    return policy.propose(mandate, amount, changes);
  };
  const read = (mandate) => policy.call('GET', `/v1/mandates/${mandate.id}`);

  it('allows one payment a day: 23:59:00, not 23:59:30, and again at midnight', async () => {
    const mandate = await policy.register({ limits: [{ period: 'day', maxCount: 1 }] });
    expect(await proposeAt('2027-03-01T23:59:00Z', mandate)).toMatchObject({ verdict: 'ALLOW' });
    expect(await proposeAt('2027-03-01T23:59:30Z', mandate)).toMatchObject({
      reason: 'count',
      resetsAt: '2027-03-02T00:00:00.000Z',
    });
    expect(await proposeAt('2027-03-02T00:00:00Z', mandate)).toMatchObject({ verdict: 'ALLOW' });
  });

  it('counts the 25 hours of the day when clocks go back as one', async () => {
    const mandate = await policy.register({
      timeZone: 'Europe/Berlin',
      limits: [{ period: 'day', maxAmount: '15.00' }],
    });
    await proposeAt('2027-10-30T22:10:00Z', mandate);
    expect(await proposeAt('2027-10-31T22:30:00Z', mandate)).toMatchObject({
      reason: 'period',
      remaining: '4.75',
      resetsAt: '2027-10-31T23:00:00.000Z',
    });
  });

  it('returns a freed payment to the period that it was taken from', async () => {
    const mandate = await policy.register({ limits: [{ period: 'day', maxAmount: '10.25' }] });
    const monday = await proposeAt('2027-03-01T12:00:00Z', mandate);
    const tuesday = await proposeAt('2027-03-02T12:00:00Z', mandate);
    await policy.report(monday, mandate.id, 'failed');
    expect(await policy.propose(mandate, '1.00')).toMatchObject({ reason: 'period' });
    await policy.report(tuesday, mandate.id, 'failed');
    expect(await policy.propose(mandate, '10.00')).toMatchObject({ verdict: 'ALLOW' });
  });

  it('frees a rolling limit as each payment leaves it', async () => {
    const mandate = await policy.register({ limits: [{ rolling: 'PT1H', maxCount: 2 }] });
    const first = await proposeAt('2027-03-01T12:00:00Z', mandate);
    await proposeAt('2027-03-01T12:40:00Z', mandate);
    const resetsAt = new Date(Date.parse(first.decidedAt) + 3_600_000).toISOString();
    expect(await proposeAt('2027-03-01T12:59:00Z', mandate)).toMatchObject({ reason: 'count', resetsAt });
    expect(await proposeAt('2027-03-01T13:01:00Z', mandate)).toMatchObject({ verdict: 'ALLOW' });
    expect(await proposeAt('2027-03-01T13:02:00Z', mandate)).toMatchObject({
      reason: 'count',
      resetsAt: expect.stringContaining('T13:40:0'),
    });
  });

  it('counts earlier payments against a limit that an amendment adds', async () => {
    const mandate = await policy.register({});
    await proposeAt('2027-03-01T12:00:00Z', mandate);
    const amended = await policy.register({
      supersedes: mandate.id,
      limits: [{ period: 'month', maxAmount: '15.00' }],
    });
    expect(await proposeAt('2027-03-20T12:00:00Z', amended)).toMatchObject({
      reason: 'period',
      remaining: '4.75',
    });
  });

  it('expires an unanswered hold and frees its budget', async () => {
    const mandate = await policy.register({ approvalAbove: '5.00' });
    const held = await proposeAt('2027-03-01T12:00:00Z', mandate);
    expect((await read(mandate)).budget.reserved).toBe('10.25');
    await policy.travelTo('2027-03-02T12:01:00Z');
    await eventually(async () => expect((await read(mandate)).budget.reserved).toBe('0.00'));
    expect(await policy.call('POST', `/v1/payments/${held.id}/approve`)).toMatchObject({
      status: 409,
      detail: expect.stringContaining('expired'),
    });
  });

  it('checks the window again when a hold is approved', async () => {
    const mandate = await policy.register({ approvalAbove: '5.00', validUntil: '2027-03-01T13:00:00Z' });
    const held = await proposeAt('2027-03-01T12:00:00Z', mandate);
    await policy.travelTo('2027-03-01T14:00:00Z');
    expect(await policy.call('POST', `/v1/payments/${held.id}/approve`)).toMatchObject({ status: 409 });
    expect(await policy.call('GET', `/v1/payments/${held.id}`)).toMatchObject({ status: 'rejected' });
  });

  it('lets no timer free a payment whose outcome is unknown', async () => {
    const mandate = await policy.register({});
    await policy.report(await proposeAt('2027-03-01T12:00:00Z', mandate, '40.00'), mandate.id, 'unknown');
    await proposeAt('2028-03-01T12:00:00Z', mandate, '40.00');
    expect(await policy.propose(mandate, '40.00')).toMatchObject({ reason: 'total', remaining: '18.40' });
  });

  it('books a freed payment that proves paid, and pauses a mandate then over its total', async () => {
    const mandate = await policy.register({ maxTotal: '40.00' });
    const first = await policy.propose(mandate, '30.00');
    await policy.report(first, mandate.id, 'failed');
    await policy.propose(mandate, '30.00');
    await policy.report(first, mandate.id, 'paid');
    expect(await read(mandate)).toMatchObject({
      status: 'paused',
      budget: { spent: '30.00', reserved: '30.60', remaining: '0.00' },
    });
  });

  it('goes by stream position, and gives nothing back once paid', async () => {
    const mandate = await policy.register({});
    const [late, paid] = [await policy.propose(mandate, '1.00'), await policy.propose(mandate, '2.00')];
    await policy.report(late, mandate.id, 'failed', 5);
    await policy.report(late, mandate.id, 'pending', 4);
    await policy.report(paid, mandate.id, 'paid');
    await policy.report(paid, mandate.id, 'returned');
    expect((await read(mandate)).budget).toMatchObject({ reserved: '0.00', spent: '2.00' });
  });
});
