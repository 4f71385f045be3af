import {
  isFreed,
  type EventData,
  type Limit,
  type OutcomeStatus,
  type SharedBudgetSnapshot,
} from '#contracts';
import { describePeriod, scopeOf, windowOf, type Scopes } from '#mandate-rules';
import { centsRoundedUp, type Cents } from '#money';
import { faultAt, type FaultList, type Place } from './faults.js';
import { isPast, PeriodMeter } from './period-meter.js';

type Definition = EventData<'budget.set'>;

interface Payment extends Place, Scopes {
  readonly paymentId: string;
  readonly cents: Cents;
  readonly timeMs: number;
  fate: 'open' | 'paid' | 'freed';
}

/**
 * A shared budget's payments lie in several streams, and a ledger may lack the newest events of any. So the recount takes only
 * what certainly counted all along: payments that were paid and never freed. Each decision's own statement must fit as well.
 */
export class SharedBudgetAudit {
  private readonly definitions: Definition[] = [];
  private readonly charges = new Map<string, { payment: Payment; version: number }[]>();
  private readonly open = new Map<string, Payment>();

  constructor(private readonly faults: FaultList) {}

  define(definition: Definition): void {
    this.definitions.push(definition);
  }

  /** Gives what the decision breaches by its own statement, as phrases. */
  charge(decided: Omit<Payment, 'fate'>, budgets: readonly SharedBudgetSnapshot[]): string[] {
    const payment: Payment = { ...decided, fate: 'open' };
    if (budgets.length > 0) this.open.set(payment.paymentId, payment);
    return budgets.flatMap(({ name, version, limitUsage }) => {
      const charges = this.charges.get(name) ?? [];
      this.charges.set(name, charges);
      charges.push({ payment, version });
      return limitUsage
        .filter((limit) =>
          isPast(limit, { cents: centsRoundedUp(limit.usedAmount), count: limit.usedCount }, payment.cents),
        )
        .map((limit) => breachOf(name, limit));
    });
  }

  settle(paymentId: string, status: OutcomeStatus | 'rejected'): void {
    const payment = this.open.get(paymentId);
    if (!payment || !(status === 'paid' || isFreed(status))) return;
    payment.fate = status === 'paid' ? 'paid' : 'freed';
    this.open.delete(paymentId);
  }

  finish(): void {
    for (const charges of this.charges.values()) charges.sort((a, b) => a.payment.timeMs - b.payment.timeMs);
    for (const definition of this.definitions)
      for (const limit of definition.limits) this.recount(definition, limit);
  }

  private recount({ name, version, timeZone }: Definition, limit: Limit): void {
    const meters = new Map<string, PeriodMeter>();
    for (const { payment, version: judgedBy } of this.charges.get(name) ?? []) {
      const scope = limit.per ? scopeOf(limit.per, payment) : '';
      if (payment.fate !== 'paid' || judgedBy > version || scope === undefined) continue;
      const meter = meters.get(scope) ?? new PeriodMeter();
      meters.set(scope, meter);
      meter.advance(windowOf(limit, timeZone, payment.timeMs).startMs, payment.timeMs);
      if (judgedBy === version && isPast(limit, meter, payment.cents))
        this.faults.add(
          faultAt(payment, 'cap', `The decision on payment ${payment.paymentId} ${breachOf(name, limit)}.`),
        );
      meter.change(payment.timeMs, payment.cents);
    }
  }
}

const breachOf = (name: string, limit: Limit): string =>
  `passes the limit ${describePeriod(limit)} of the shared budget ${JSON.stringify(name)}`;
