import { describeOldRun } from './replay.js';

const run = {
  id: 'run_1',
  status: 'completed',
  createdAt: '2027-03-01T09:00:00.000Z',
  count: 2,
  byStatus: { paid: { count: 2 } },
};
const after = (hours, changes = {}, hasOwnKey = false) =>
  describeOldRun({ ...run, ...changes }, Date.parse(run.createdAt) + hours * 3_600_000, hasOwnKey);

it('says that a run which ended long ago pays nobody now', () => {
  expect(after(25)).toMatch(/^Nothing was paid now.*run_1, which was paid on 2027-03-01.*another --name\.$/);
  expect(after(25, { status: 'expired', byStatus: {} })).toContain('is expired, with no item paid');
  expect(after(25, { status: 'stopped', count: 3 })).toContain('paid in part');
  expect(after(25, {}, true)).toContain('--idempotency-key');
});

it('dates the payment by its last approval or its date', () => {
  const approvals = { by: [{ at: '2027-03-02T10:00:00.000Z' }] };
  expect(after(999, { approvals })).toContain('paid on 2027-03-02');
  expect(after(999, { approvals, payAt: '2027-03-31T00:00:00.000Z' })).toContain('paid on 2027-03-31');
});

it('takes it for a repeated request within a day, or while the run is open', () => {
  expect(after(23)).toBeUndefined();
  for (const status of ['held', 'scheduled', 'paying']) expect(after(99, { status })).toBeUndefined();
});
