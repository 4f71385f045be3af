import { mayBeLost } from './allowed-loss.js';
import { Checks } from './checks.js';

/** A request that was written just before the answer may be read just after it. */
const IN_TRANSIT_MS = 300;

/** Holds the calls that reached PayPal to the stops that had been answered. */
export class StopChecks extends Checks {
  stops(): void {
    const { stops, sends, events } = this.evidence;
    const budgetsOf = new Map(
      this.payments.map(({ id, budgets, item }) => [
        id,
        [...budgets.map((budget) => budget.id), item?.runId],
      ]),
    );
    const revoked = new Set(
      events.flatMap(({ type, data }) => (type.startsWith('outlay.mandate.revoked.') ? data.mandateId : [])),
    );
    for (const { kind, budgetId, isConfirmed, span, liftedAtMs } of stops) {
      if (!isConfirmed && mayBeLost(this.evidence, span, budgetId)) continue;
      const name = `${isConfirmed ? 'confirmed' : 'answered'} ${kind}`;
      this.require(kind !== 'revoke' || revoked.has(budgetId), 10, `The ${name} of ${budgetId} was lost`);
      for (const { paymentId, atMs } of sends) {
        const isCovered = budgetId === undefined || budgetsOf.get(paymentId)?.includes(budgetId);
        const isMeanwhile = span.toMs + IN_TRANSIT_MS < atMs && atMs < liftedAtMs;
        this.require(
          !(isCovered && isMeanwhile),
          10,
          `${paymentId} was sent ${Math.round(atMs - span.toMs)} ms after its ${name}`,
        );
      }
    }
  }
}
