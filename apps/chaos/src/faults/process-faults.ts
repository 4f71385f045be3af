import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '#contracts';
import { KafkaCluster, until, type Replica } from '#testing';
import { PATIENCE, type Fault } from './context.js';
import { restart } from './restart.js';

/** Longer than the executor's and the relay's leases, a consumer's session, and an idle transaction's life. */
const PAUSE_MS = 11_000;

const onReplica =
  (strike: (replica: Replica) => Promise<unknown>): Fault =>
  ({ outlay, random, turns }) => {
    const service = random.pick(SERVICES);
    const replica = random.pick(outlay.replicasOf(service));
    return turns.take([service], async () => {
      if (replica.pid === undefined)
        throw new Error(`${service} died by itself:\n${replica.output.slice(-2_000)}`);
      await strike(replica);
      return true;
    });
  };

export const kill: Fault = onReplica((replica) => replica.kill().then(() => restart(replica)));

export const pause: Fault = onReplica(async (replica) => {
  replica.signal('SIGSTOP');
  await sleep(PAUSE_MS);
  replica.signal('SIGCONT');
});

export const restartBroker: Fault = ({ servers: { kafka }, turns }) =>
  turns.take(['broker'], async () => {
    await (kafka instanceof KafkaCluster
      ? kafka.crashAndRestart()
      : kafka.server.kill().then(() => kafka.server.start()));
    return true;
  });

export const restartDatabase: Fault = ({ servers, turns }) =>
  turns.take(['database'], () => servers.postgres.crashAndRestart().then(() => true));

export const cutConnections: Fault = ({ proxy }) => Promise.resolve(proxy.cutAll() > 0);

export const cutAfterCommit: Fault = ({ proxy, turns }) =>
  turns.take(['commits'], () => {
    const before = proxy.commitsCut;
    proxy.cutAfterCommits(8);
    return until(() => proxy.commitsCut >= before + 8, PATIENCE);
  });
