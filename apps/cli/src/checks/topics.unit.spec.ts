import { topicConfigFor } from '#eventing';
import { checkTopics } from './topics.js';

/** A topic that Outlay created with three replicas on three brokers, and then these changes. */
function objections(config: Record<string, string>, changes: object = {}): string[] {
  const created = Object.fromEntries(topicConfigFor(3, config).map(({ name, value }) => [name, value]));
  return checkTopics(
    [{ name: 'outlay.payments', replicas: 3, inSyncReplicas: 3, config: created, ...changes }],
    3,
  )
    .filter(({ status }) => status !== 'ok')
    .map(({ status, check }) => `${status} ${check}`);
}

it.each([
  [{}, {}, []],
  [{ 'compression.type': 'lz4' }, {}, []],
  [{ 'compression.type': 'brotli' }, {}, ['failed compression']],
  [{ 'cleanup.policy': 'compact,delete' }, {}, ['failed cleanup policy']],
  [{ 'min.insync.replicas': '' }, {}, ['warning min.insync.replicas']],
  [{ 'min.insync.replicas': '3' }, {}, ['warning min.insync.replicas']],
  [{ 'unclean.leader.election.enable': 'true' }, {}, ['warning replication']],
  [{}, { inSyncReplicas: 1 }, ['warning replication', 'failed min.insync.replicas']],
  [{ 'min.insync.replicas': '1' }, { replicas: 1, inSyncReplicas: 1 }, ['warning replication']],
  [{}, { config: undefined }, ['warning topic settings']],
])('judges %j with %j as %j', (config, changes, expected) => {
  expect(objections(config, changes)).toEqual(expected);
});
