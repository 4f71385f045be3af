import type { Payment } from '#contracts';
import type { Api, SeparateOutlay } from '#testing';
import type { Caller } from './caller.js';
import type { SimulatedTransfer } from './evidence.js';

/** Plays the approvers, and the payers of orders. */
export async function answerWaitingPayments(
  admin: Caller,
  approvers: readonly Caller[],
  simulator: Api,
): Promise<void> {
  for (const { id, amount, runId } of await admin.list<Payment>('/v1/payments?status=held')) {
    if (runId) continue;
    const path = `/v1/payments/${id}/${/[0-2]$/.test(amount) ? 'reject' : 'approve'}`;
    await Promise.all(approvers.map((approver) => approver.send('POST', path)));
  }
  for (const { paypalIds } of await admin.list<Payment>('/v1/payments?status=awaiting_payer')) {
    await simulator.post(`/_sim/orders/${paypalIds.orderId}/approve`, { as: 'self' }).catch(() => undefined);
  }
}

/** Plays the admin, who looks in the PayPal account for each payment that the executor has given up on, or may no longer repeat. */
export async function resolveHaltedPayments(outlay: SeparateOutlay, admin: Caller): Promise<void> {
  const halted = await outlay.sql<{ id: string }>(
    `SELECT payment_id AS id FROM payment_executor.executions
     WHERE status = 'unknown' AND ((progress::jsonb #>> '{escalation,isHalted}')::boolean
       OR (is_escalated AND payment_id IN (SELECT payment_id FROM payment_executor.directives WHERE directive -> 'ending' IS NOT NULL)))`,
  );
  if (halted.length === 0) return;
  const transfers = await outlay.simulator.must<SimulatedTransfer[]>('GET', '/_sim/transfers');
  const resolutions = halted.map(({ id }) => {
    const transfer = transfers.find(({ reference }) => reference === id);
    const outcome = transfer ? { outcome: 'paid', reference: transfer.id } : { outcome: 'failed' };
    return admin.send('POST', `/v1/payments/${id}/resolve`, { ...outcome, reason: 'Looked in the account.' });
  });
  await Promise.all(resolutions);
}
