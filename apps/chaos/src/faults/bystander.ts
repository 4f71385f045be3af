import { randomUUID } from 'node:crypto';
import type { Payment } from '#contracts';
import type { Spender } from '../workload.js';
import type { FaultContext } from './context.js';

/** PayPal may decline a payment, or a recovery may leave it to a person; the bystander then makes another. */
export function isPaid({ workload, outages }: FaultContext, bystander: Spender): Promise<boolean> {
  const proposed: string[] = [];
  const read = (id: string): Promise<Payment> => bystander.caller.body('GET', `/v1/payments/${id}?wait=1`);
  return outages.getsThrough(async () => {
    const statuses = (await Promise.all(proposed.map(read))).map(({ status }) => status);
    if (statuses.includes('paid')) return true;
    if (!statuses.includes('approved'))
      proposed.push((await workload.proposeSmall(bystander, randomUUID())).id);
    return false;
  });
}
