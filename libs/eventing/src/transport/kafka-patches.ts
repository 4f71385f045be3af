// Two faults of kafkajs 2.2.4, whose last release that is.
import { createRequire } from 'node:module';

const prototypeOf = <Type>(path: string): Type =>
  (createRequire(import.meta.url)(`kafkajs/src/${path}`) as { prototype: Type }).prototype;

interface RequestQueue {
  readonly pending: readonly unknown[];
  readonly throttledUntil: number;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// It wakes each idle connection every millisecond, which costs 8% of a core (tulios/kafkajs 1704).
const queue = prototypeOf<RequestQueue>('network/requestQueue');
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0 || this.throttledUntil > Date.now()) schedule.call(this);
};

interface Runner {
  readonly running: boolean;
  readonly fetchManager: { stop(): Promise<void> };
  fetch: (this: Runner, nodeId: number) => Promise<unknown[]>;
}

// A consumer that is stopped while the set of brokers changes gets new fetchers, which nothing stops. They loop without
// ever waiting, so the whole process hangs.
const runner = prototypeOf<Runner>('consumer/runner');
const { fetch } = runner;
runner.fetch = function (nodeId) {
  if (!this.running) void this.fetchManager.stop();
  return fetch.call(this, nodeId);
};
