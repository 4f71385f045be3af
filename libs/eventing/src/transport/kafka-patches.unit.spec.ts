import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import './kafka-patches.js';

const Runner = createRequire(import.meta.url)('kafkajs/src/consumer/runner');

it('ends a consumer that is stopped while it changes its fetchers for a lost broker', async () => {
  let brokers = [1, 2];
  let idleFetches = 0;
  const logger = {
    namespace: () => logger,
    info() {},
    // The loop never yields, so only a throw gets a failing test out of it.
    debug(message) {
      if (message === 'consumer not running, exiting' && ++idleFetches > 100) throw new Error('It spins');
    },
  };
  const runner = new Runner({
    logger,
    concurrency: 1,
    instrumentationEmitter: { emit() {} },
    onCrash() {},
    consumerGroup: {
      getNodeIds: () => brokers,
      fetch: (nodeId) => sleep(nodeId === 1 ? 1 : 100, []),
      heartbeat() {},
      leave() {},
    },
  });
  runner.running = true;
  runner.scheduleFetchManager();
  brokers = [1];
  // The first fetcher has noticed, and the second is yet to answer.
  await sleep(20);
  await runner.stop();
  expect(idleFetches).toBeLessThan(3);
});
