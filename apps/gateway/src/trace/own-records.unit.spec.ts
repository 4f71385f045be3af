import { forAgent } from './own-records.js';

it("keeps from an agent what PayPal's balance lacked when its run was approved", () => {
  const events = [{ shortfall: '12.34' }, {}].map((data, index) => ({
    index,
    type: 'outlay.run.approved.v1',
    data,
  }));
  const records = events.map(({ index, data }) => ({ index, record: JSON.stringify(data) }));
  const seen = forAgent({ events, proof: { records } });
  expect(JSON.stringify(seen)).not.toContain('12.34');
  expect([seen.events.length, seen.proof.records.length]).toEqual([2, 1]);
});
