import { describeIn, eventually, InProcessOutlay, officeTerms, TEST_POSTGRES } from '#testing';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { change, executorHasSeen, expectHonestLedger, payMany, reaches, read } from './stops.fixture.js';

const MINUTE_MS = 60_000;
/** An approval holds for 15 minutes. */
const PAST_DEADLINE_MS = 16 * MINUTE_MS;

describeIn('postgres')('an approval past its deadline', () => {
  let outlay: InProcessOutlay;
  beforeAll(async () => {
    outlay = await InProcessOutlay.start(TEST_POSTGRES);
  });
  afterAll(() => outlay?.stop());

  const renewalsOf = async ({ id }) =>
    (await outlay.admin.must('GET', `/v1/trace/${id}`)).events.filter(({ type }) =>
      type.includes('sending.renewed'),
    );
  const isRenewed = (payment, times) =>
    eventually(async () => expect(await renewalsOf(payment)).toHaveLength(times));

  async function approvedByAPerson(terms = {}) {
    const agent = await outlay.newAgent({ approvalAbove: '5.00', ...terms });
    const { id } = (await agent.pay('6.40')).body;
    await outlay.admin.must('POST', `/v1/payments/${id}/approve`);
    return { id, agent };
  }

  it('is sent when it is released, however long the pause or the freeze took', async () => {
    const [paused, frozen] = [await outlay.newAgent(), await outlay.newAgent()];
    const payments = await withApprovalsDelayed(outlay, async () => {
      const made = [...(await payMany(paused, 1)), ...(await payMany(frozen, 1))];
      await change(outlay, paused, 'pause');
      await outlay.admin.must('POST', '/v1/freeze');
      return made;
    });
    await outlay.advanceClock(3 * PAST_DEADLINE_MS);
    await executorHasSeen(outlay, payments);
    expect((await outlay.admin.must('POST', '/v1/unfreeze')).lifted.count).toBe(1);
    await reaches(outlay, payments[1], 'paid');
    expect(await read(outlay, payments[0])).toMatchObject({ status: 'approved', stop: { cause: 'pause' } });
    await change(outlay, paused, 'resume');
    await reaches(outlay, payments[0], 'paid');
  });

  it("is renewed through PayPal's outage if a person gave it, while its mandate allows it and until holdFor", async () => {
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'rate_limit', times: 10_000 });
    const [lasting, brief, ending, narrowed] = await Promise.all(
      [
        {},
        { holdFor: 'PT20M' },
        { validUntil: new Date(Date.now() + 10 * MINUTE_MS).toISOString() },
        { name: 'narrowed' },
      ].map(approvedByAPerson),
    );
    const [unattended] = await payMany(lasting.agent, 1);
    const amendment = { name: 'narrowed', supersedes: 'narrowed', maxPerPayment: '6.00' };
    await outlay.admin.must('POST', '/v1/mandates', officeTerms(narrowed.agent.mandate.agent, amendment));

    await outlay.advanceClock(PAST_DEADLINE_MS);
    await reaches(outlay, unattended, 'expired');
    expect((await reaches(outlay, ending, 'expired')).statusDetail).toContain('Its mandate has ended');
    expect((await reaches(outlay, narrowed, 'expired')).statusDetail).toContain('cap for one payment');
    await isRenewed(brief, 1);
    await isRenewed(lasting, 1);

    await outlay.advanceClock(PAST_DEADLINE_MS);
    await reaches(outlay, brief, 'expired');
    await isRenewed(lasting, 2);
    await outlay.simulator.must('DELETE', '/_sim/faults');
    await outlay.advanceClock(10 * MINUTE_MS);
    await reaches(outlay, lasting, 'paid');
    expect(await outlay.transfersTo(lasting.agent.receiver)).toMatchObject([{ amount: '6.40' }]);
    for (const { agent } of [brief, ending, narrowed])
      expect(await agent.budget()).toMatchObject({ reserved: '0.00', spent: '0.00' });
    await expectHonestLedger(outlay);
  });
});
