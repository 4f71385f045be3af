import { BatchAudit } from './batch-audit.js';

const started = (attempt, requestId) => [
  'attempt-started',
  { attempt, operation: 'payout', request: { requestId } },
];
const refused = (attempt) => ['attempt-refused', { attempt }];
const left = (senderBatchId, maxItems) => ['batch-left', { senderBatchId, maxItems }];
const pending = ['outcome-recorded', { outcome: { status: 'pending' } }];

it.each([
  ['a repeat under its key', [started(1, 'a'), started(2, 'a')], 0],
  ['another key after a refusal', [started(1, 'a'), refused(1), started(2, 'b')], 0],
  ["another key after PayPal's batch was seen to lack it", [started(1, 'a'), left('a'), started(2, 'b')], 0],
  ['another key after no answer', [started(1, 'a'), started(2, 'b')], 1],
  [
    'another key after only the repeat was refused',
    [started(1, 'a'), started(2, 'a'), refused(2), started(3, 'b')],
    1,
  ],
  ['another key after leaving a batch that it was not in', [started(1, 'a'), left('x'), started(2, 'b')], 1],
  [
    "another key after release 2's split of an unanswered batch",
    [started(1, 'a'), left('a', 2), started(2, 'b')],
    1,
  ],
  ['another key after PayPal accepted it', [started(1, 'a'), pending, left('a'), started(2, 'b')], 1],
])('%s', (_title, events, count) => {
  const faults = [];
  const audit = new BatchAudit({ add: (fault) => faults.push(fault) });
  for (const [name, data] of events)
    audit.add({ type: `payment.${name}`, data: { paymentId: 'pay-1', ...data } }, { index: 0 });
  expect(faults).toHaveLength(count);
});
