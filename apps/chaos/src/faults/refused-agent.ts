import { randomUUID } from 'node:crypto';
import { isPaid } from './bystander.js';
import type { Fault } from './context.js';

const REFUSED_PAYOUTS = 150;
/** Long enough for refusals at the full pace of payouts to get the account blocked. */
const WATCHED_MS = 30_000;

/** One agent proposes payouts that PayPal refuses without naming them. The simulator blocks an account that it refuses too often. */
export const refusedAgent: Fault = async (context) => {
  const { workload, record, log } = context;
  const [refused, bystander] = await Promise.all([
    workload.newSpender('refused'),
    workload.newSpender('bystander'),
  ]);
  const proposals = [];
  while (proposals.length < REFUSED_PAYOUTS)
    proposals.push(
      ...(await Promise.all(
        Array.from({ length: 10 }, () => workload.proposeSmall(refused, randomUUID(), 'closed')),
      )),
    );
  let [paid, isOnTime] = [0, true];
  for (
    const end = performance.now() + WATCHED_MS;
    isOnTime && performance.now() < end;
    paid += Number(isOnTime)
  )
    isOnTime = await isPaid(context, bystander);
  record.floods.push({ by: 'refused', isPaid: isOnTime, isFrozen: true });
  await workload.revoke(refused);
  log(`the bystander of the refused agent was paid ${paid} times`);
  return proposals.some(({ verdict }) => verdict === 'ALLOW');
};
