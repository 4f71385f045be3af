import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICES } from '#contracts';
import { until, type Replica } from '#testing';
import type { Fault } from './context.js';
import { restart } from './restart.js';

/** Longer than any approval's deadline. */
const SKEW_MS = 20 * 60_000;
const SKEWED_FOR_MS = 8_000;
const CASES = SERVICES.flatMap((service) => [SKEW_MS, -SKEW_MS].map((skewMs) => ({ service, skewMs })));

/** One replica works for a while with its clock fast or slow. It counts if that replica reports the skew. */
export const skewClock: Fault = ({ outlay, random, turns, log }) => {
  const { service, skewMs } = random.inTurn('skew', CASES);
  const replica = random.pick(outlay.replicasOf(service));
  return turns.take([service], async () => {
    log(`the clock of a replica of ${service} is off by ${skewMs / 60_000} minutes`);
    await restartWith(replica, skewMs);
    const reportsSkew = async (): Promise<boolean> => {
      const seconds = Number(/^outlay_clock_skew_seconds\S* (\S+)$/m.exec(await replica.metrics())?.[1]);
      return Math.abs(seconds - skewMs / 1_000) < 60;
    };
    const [isReported] = await Promise.all([until(reportsSkew).catch(() => false), sleep(SKEWED_FOR_MS)]);
    await restartWith(replica, 0);
    return isReported;
  });
};

const SMALL_SKEWS_MS = [
  ['mandate-policy', -25_000],
  ['payment-executor', 25_000],
  ['gateway', 3_000],
] as const;
/** Shorter than the skew of `mandate-policy`. */
const ROLLING = { ms: 20_000, cents: 290 };

/** Skews that raise no alert, on three services at once, while an agent presses against a rolling limit. */
export const smallSkews: Fault = ({ outlay, workload, random, turns }) =>
  turns.take(
    SMALL_SKEWS_MS.map(([service]) => service),
    async () => {
      const skewed = SMALL_SKEWS_MS.map(([service, skewMs]) => ({
        replica: random.pick(outlay.replicasOf(service)),
        skewMs,
      }));
      await Promise.all(skewed.map(({ replica, skewMs }) => restartWith(replica, skewMs)));
      const spender = await workload.newSpender('limited', ROLLING);
      const verdicts: string[] = [];
      while (verdicts.length < 12)
        verdicts.push((await workload.proposeSmall(spender, randomUUID())).verdict);
      await sleep(SKEWED_FOR_MS);
      await Promise.all(skewed.map(({ replica }) => restartWith(replica, 0)));
      return verdicts.includes('ALLOW');
    },
  );

async function restartWith(replica: Replica, skewMs: number): Promise<void> {
  await replica.stop();
  replica.skewClock(skewMs);
  await restart(replica);
}
