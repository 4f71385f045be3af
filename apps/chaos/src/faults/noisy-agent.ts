import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../caller.js';
import type { MadeStop } from '../stops.js';
import type { Spender } from '../workload.js';
import { isPaid } from './bystander.js';
import type { Fault, FaultContext } from './context.js';

const SHORTEST_MS = 4_000;
const CONNECTIONS_EACH = 2;
const BACK_OFF_MS = 400;

const MANDATE = {
  payee_id: 'p',
  audience: 'a',
  max_amount_minor: 1,
  currency: 'EUR',
  valid_from: 0,
  valid_until: 1,
};
const SESSION = {
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: {
    name: 'drift_session',
    arguments: {
      mandate: MANDATE,
      actions: Array.from({ length: 200 }, () => ({ amount_minor: 1, currency: 'EUR' })),
    },
  },
};
const EVIDENCE = [{ source: 'noise', text: 'x'.repeat(250_000) }];
const WEBHOOK = { padding: 'x'.repeat(1_000_000) };

/**
 * An agent with a revoked mandate sends batches of checks, refusals with large evidence and unsigned webhooks. It goes on
 * until a bystander has been paid and an admin's freeze has taken hold, or until they give up.
 */
export const noisyAgent: Fault = async (context) => {
  const { workload, record, turns, log } = context;
  // A failover may lose a key, or the lifting of the freeze.
  return turns.takeQuietly(['freeze'], async () => {
    const [noisy, bystander] = await Promise.all([
      workload.newSpender('noisy'),
      workload.newSpender('bystander'),
    ]);
    await workload.revoke(noisy);
    const noises = noisesOf(context, noisy);
    const answered = noises.map(() => 0);
    let isOver = false;
    const flood = noises.flatMap((noise, at) =>
      Array.from({ length: CONNECTIONS_EACH }, async () => {
        while (!isOver) {
          const status = await noise().catch(() => 500);
          if (status < 500) answered[at] = (answered[at] ?? 0) + 1;
          await sleep(BACK_OFF_MS);
        }
      }),
    );
    try {
      await sleep(SHORTEST_MS / 2);
      record.floods.push({
        by: 'noisy',
        isPaid: await isPaid(context, bystander),
        isFrozen: await freezes(context, bystander),
      });
      await sleep(SHORTEST_MS / 2);
    } finally {
      isOver = true;
      await Promise.all(flood);
    }
    log(`the noisy agent had ${answered.join(', ')} sessions, refusals and webhooks answered`);
    return answered.every((count) => count > 0);
  });
};

function noisesOf({ workload }: FaultContext, noisy: Spender): (() => Promise<number>)[] {
  const statusOf = async (caller: Caller, path: string, body: object): Promise<number> =>
    (await caller.sendOnce('POST', path, body)).status;
  return [
    () => statusOf(noisy.caller, '/mcp', SESSION),
    () => workload.proposeOnce(noisy, randomUUID(), { evidence: EVIDENCE }),
    // The gateway may close the connection before the body has been sent, which is an answer too.
    () => statusOf(noisy.caller.withKey(undefined), '/webhooks/paypal', WEBHOOK).catch(() => 400),
  ];
}

/** The freeze and a bystander's refusal must come in time. The lifting may wait. */
async function freezes({ workload, outages }: FaultContext, bystander: Spender): Promise<boolean> {
  let lift: MadeStop['lift'] | undefined;
  const isFrozen = await outages.getsThrough(async () => {
    lift ??= (await workload.stops.make('freeze', '')).lift;
    return (await workload.proposeSmall(bystander, randomUUID())).reason === 'frozen';
  });
  await outages.during(async () => lift?.('release'));
  return isFrozen;
}
