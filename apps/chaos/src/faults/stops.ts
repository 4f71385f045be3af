import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '#testing';
import type { StopKind } from '../stops.js';
import type { Fault, FaultContext } from './context.js';
import { stallPublishing } from './recovery.js';

const BACKLOG = 12;
/** Long enough for a backlog that is not stopped to be sent. */
const HELD_MS = 2_500;
/** Each ends by itself, in case a failover or a restore brings it back. */
const [PACED_SECONDS, STALL_SECONDS] = [20, 9];

/** Each kind of stop meets approved payouts that are still unsent. One more comes while it cannot reach the executor. */
export const stop: Fault = async (context) => {
  const counts: number[] = [];
  for (const kind of context.random.shuffled<StopKind>(['freeze', 'pause', 'revoke', 'revoke_key']))
    counts.push(await context.turns.take(['freeze'], () => stopBacklog(context, kind, false)));
  counts.push(await context.turns.take(['freeze'], () => stopBacklog(context, 'pause', true)));
  return counts.some((count) => count > 0);
};

/** Gives how many payments the answer says were stopped. */
async function stopBacklog(context: FaultContext, kind: StopKind, isCutOff: boolean): Promise<number> {
  const { outlay, workload, random, log } = context;
  const pace = (seconds: number): Promise<unknown> =>
    until(() =>
      outlay.sql(`UPDATE payment_executor.payout_state SET paced_until = now() + $1 * interval '1 second'`, [
        seconds,
      ]),
    );
  const spender = await workload.newSpender('stopped');
  await pace(PACED_SECONDS);
  const [{ keyId } = { keyId: '' }] = await Promise.all(
    Array.from({ length: BACKLOG }, () => workload.proposeSmall(spender, randomUUID())),
  );
  if (isCutOff) {
    await sleep(1_000);
    await stallPublishing(outlay, ['mandate-policy'], STALL_SECONDS);
  }
  const { recall, lift } = await workload.stops.make(kind, spender.budgets[0]?.id ?? '', keyId);
  log(`${kind}: ${recall?.message}`);
  // The checker excuses a call that arrives just after the answer.
  await sleep(500);
  await pace(0);
  await sleep(HELD_MS);
  // Dropping all that a freeze holds would leave the other faults less to strike.
  await lift(kind === 'pause' && random.chance(50) ? 'drop' : 'release');
  return recall?.count ?? 0;
}
