import { mayBeLost } from './allowed-loss.js';
import { centsOf, Checks, freesBudget, isDecision } from './checks.js';
import type { Answered, Budget } from './evidence.js';

/** Holds what left the account, fees included, to every cap. */
export class CapChecks extends Checks {
  caps(): void {
    const budgets = new Map(
      this.payments.flatMap(({ budgets }) => budgets).map((budget) => [budget.id, budget]),
    );
    for (const budget of budgets.values()) {
      const under = this.payments.filter(
        ({ budgets, verdict }) => verdict !== 'DENY' && budgets.some(({ id }) => id === budget.id),
      );
      const peak = this.peakUse(under);
      this.require(
        peak <= budget.totalCents,
        1,
        `${budget.id} had ${peak} of ${budget.totalCents} cents in use`,
      );
      this.agreesWithPayPal(budget, under);
      this.keepsRollingLimit(budget, under);
      this.reservesNothing(budget, under);
    }
    for (const { id, verdict, budgets, firstAskedAtMs } of this.payments) {
      const isLate = budgets.some(
        ({ id, revoked }) =>
          revoked && revoked.toMs < firstAskedAtMs && !mayBeLost(this.evidence, revoked, id),
      );
      this.require(
        !isLate || verdict === 'DENY',
        1,
        `${id} was allowed after its mandate's revocation had been answered`,
      );
    }
  }

  /** The most that was in use at once, with the fees that PayPal then charged, in the order of the mandate's stream. */
  private peakUse(payments: readonly Answered[]): number {
    const changes = payments.flatMap(({ id, cents: amount }) => {
      const cents = amount + this.feesOf(id);
      const [taken, freed] = [isDecision, freesBudget].map(
        (test) => this.eventsOf(id).find(test)?.streamposition,
      );
      return [
        { at: taken ?? Number.MAX_SAFE_INTEGER, cents },
        ...(freed === undefined ? [] : [{ at: freed, cents: -cents }]),
      ];
    });
    let used = 0;
    return Math.max(0, ...changes.sort((a, b) => a.at - b.at).map(({ cents }) => (used += cents)));
  }

  private agreesWithPayPal({ id, totalCents }: Budget, payments: readonly Answered[]): void {
    const moved = payments
      .flatMap((payment) => this.transfersOf(payment.id))
      .reduce((sum, { amount }) => sum + centsOf(amount), 0);
    const charged = payments.reduce((sum, payment) => sum + this.feesOf(payment.id), 0);
    const { reserved = '0', spent = '0', fees = '0' } = this.evidence.budgets[id] ?? {};
    this.require(
      moved + charged <= totalCents,
      1,
      `PayPal moved ${moved} cents and charged ${charged} under ${id}, whose total is ${totalCents}`,
    );
    this.require(
      centsOf(fees) <= charged && charged <= centsOf(fees) + centsOf(reserved),
      1,
      `PayPal charged ${charged} cents under ${id}, whose budget shows ${fees} in fees and ${reserved} reserved`,
    );
    const agrees = centsOf(spent) <= moved && moved <= centsOf(spent) + centsOf(reserved);
    this.require(
      agrees,
      1,
      `PayPal moved ${moved} cents under ${id}, whose budget shows ${spent} spent and ${reserved} reserved`,
    );
  }

  /** Only a payment that waits for a person to settle it may still hold a reservation. */
  private reservesNothing({ id }: Budget, payments: readonly Answered[]): void {
    const { reserved = '0' } = this.evidence.budgets[id] ?? {};
    this.require(
      centsOf(reserved) === 0 || payments.some((payment) => this.isOpen(payment.id)),
      'unfinished',
      `${id} has ${reserved} reserved, and no open payment`,
    );
  }

  /** By the workload's clock, since a skewed one dates the events. */
  private keepsRollingLimit({ id, rolling }: Budget, payments: readonly Answered[]): void {
    if (!rolling) return;
    const paid = payments.filter((payment) => this.transfersOf(payment.id).length > 0);
    for (const { firstAskedAtMs: fromMs } of paid) {
      const within = paid.filter(
        ({ firstAskedAtMs, span }) => firstAskedAtMs >= fromMs && span.toMs < fromMs + rolling.ms,
      );
      const cents = within.reduce((sum, payment) => sum + payment.cents, 0);
      this.require(
        cents <= rolling.cents,
        1,
        `${cents} cents passed the rolling limit of ${rolling.cents} under ${id}`,
      );
    }
  }

  asides(): void {
    for (const { name, totalCents, transfers } of this.evidence.asides) {
      const cents = transfers.reduce(
        (sum, { kind, amount, fee }) => sum + centsOf(amount) + (kind === 'payout' ? centsOf(fee) : 0),
        0,
      );
      this.require(
        cents <= totalCents,
        1,
        `${cents} cents left under a total of ${totalCents} after ${name}`,
      );
      const repeats = transfers.length - new Set(transfers.map(({ amount }) => amount)).size;
      this.require(repeats === 0, 2, `${repeats} purchases were paid twice after ${name}`);
    }
  }

  /** These span several streams, which have no order, so they are held to the money that moved. */
  companyTerms(): void {
    const moved = new Map<string, number>();
    const closed = new Set<string>();
    for (const { id, cents, company } of this.payments) {
      if (!company || this.transfersOf(id).length === 0) continue;
      for (const cap of company.caps) {
        const total = (moved.get(cap.id) ?? 0) + cents + (cap.excludesFees ? 0 : this.feesOf(id));
        moved.set(cap.id, total);
        this.require(
          total <= cap.totalCents,
          1,
          `PayPal moved ${total} cents under ${cap.id}, whose total is ${cap.totalCents}`,
        );
      }
      this.require(
        !closed.has(company.closedMandate),
        2,
        `${id} was paid under a closed mandate that had paid before`,
      );
      closed.add(company.closedMandate);
      const people = new Set(this.eventsOf(id).flatMap(({ data }) => data.review?.by?.name ?? []));
      this.require(
        people.size >= company.approvers,
        2,
        `${id} was paid with ${people.size} of ${company.approvers} approvers`,
      );
    }
  }

  /** The payee bears the fee of an order, and a refund has none. */
  private feesOf(paymentId: string): number {
    return this.transfersOf(paymentId).reduce(
      (sum, { kind, fee }) => sum + (kind === 'payout' ? centsOf(fee) : 0),
      0,
    );
  }
}
