import { describeIn, eventually, InProcessOutlay, TEST_POSTGRES } from '#testing';

const APPROVAL_MS = 900_000;

describeIn('postgres')('an outage of PayPal', () => {
  let outlay: InProcessOutlay;

  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
  });
  afterAll(() => outlay?.stop());

  it('frees the approvals that an outage outlasted, and pays again once it is over', async () => {
    const agent = await outlay.newAgent();
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'rate_limit', times: 10_000 });
    await Promise.all(Array.from({ length: 50 }, () => agent.pay('1.00')));
    expect(await agent.budget()).toMatchObject({ reserved: '62.50' });
    await outlay.advanceClock(APPROVAL_MS);
    await eventually(async () => expect(await agent.budget()).toMatchObject({ reserved: '0.00' }));

    await outlay.simulator.must('DELETE', '/_sim/faults');
    await eventually(async () => {
      const { body } = await agent.pay('2.00');
      expect(await agent.api.must('GET', `/v1/payments/${body.id}?wait=20`)).toMatchObject({
        status: 'paid',
      });
    });
    expect(await outlay.transfersTo(agent.receiver)).toMatchObject([{ amount: '2.00' }]);
  });
});
