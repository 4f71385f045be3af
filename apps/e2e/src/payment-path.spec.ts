import { describeIn, eventually, startOutlay, type Outlay } from '#testing';

for (const mode of ['embedded', 'separate'] as const) {
  describeIn(mode)(`one payment, end to end: ${mode}`, () => {
    let outlay: Outlay;
    beforeAll(async () => {
      outlay = await startOutlay({ mode });
    }, 240_000);
    afterAll(() => outlay?.stop());

    it('pays an allowed proposal once', async () => {
      const agent = await outlay.newAgent();
      const { status, body } = await agent.pay('6.40', {}, { wait: 60 });
      expect([status, body.verdict, body.status]).toEqual([201, 'ALLOW', 'paid']);
      expect(await outlay.transfersTo(agent.receiver)).toMatchObject([{ amount: '6.40', currency: 'EUR' }]);
      await eventually(async () =>
        expect(await agent.budget()).toMatchObject({ spent: '6.40', remaining: '93.60' }),
      );
    });
  });
}
