import { isFreed, type EventData, type Limit, type OutcomeStatus } from '#contracts';
import { describePeriod, windowOf } from '#spending';
import { centsRoundedUp, type Cents } from '#money';
import { allowanceOf, dueMsOf, isCurrent, scopesOf, type Reservation } from './caps.js';
import type { Recipient } from './bill-keys.js';
import { faultAt, type FaultList, type Place } from './faults.js';
import { isPast, PeriodMeter } from './period-meter.js';

type Definition = EventData<'budget.set'>;

interface Payment extends Place, Recipient {
  readonly paymentId: string;
  readonly cents: Cents;
  /** The least that it has taken beside its amount: its allowance, or a smaller fee. */
  fee: Cents;
  readonly isCurrent: boolean;
  /** When it counts: at its date, or else at its decision. */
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
  charge(reservation: Reservation, timeMs: number, { index, line }: Place): string[] {
    const { paymentId, instruction, budgets = [] } = reservation;
    const { payeeId, rail, account, captureId } = instruction;
    const [cents, fee] = [centsRoundedUp(instruction.amount), allowanceOf(reservation)];
    const payment: Payment = {
      index,
      line,
      paymentId,
      payeeId,
      rail,
      account,
      captureId,
      timeMs: dueMsOf(reservation, timeMs) || timeMs,
      cents,
      fee,
      isCurrent: isCurrent(reservation),
      fate: 'open',
    };
    if (budgets.length > 0) this.open.set(payment.paymentId, payment);
    return budgets.flatMap(({ name, version, limitUsage }) => {
      const charges = this.charges.get(name) ?? [];
      this.charges.set(name, charges);
      charges.push({ payment, version });
      return limitUsage
        .filter((limit) =>
          isPast(limit, { cents: centsRoundedUp(limit.usedAmount), count: limit.usedCount }, cents + fee),
        )
        .map((limit) => breachOf(name, limit));
    });
  }

  settle(paymentId: string, status: OutcomeStatus | 'rejected', fee = 0n): void {
    const payment = this.open.get(paymentId);
    if (!payment || !(status === 'paid' || isFreed(status))) return;
    payment.fate = status === 'paid' ? 'paid' : 'freed';
    if (fee < payment.fee) payment.fee = fee;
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
      if (payment.fate !== 'paid' || judgedBy > version) continue;
      const cents = payment.cents + payment.fee;
      const passed = scopesOf(limit.per, payment).map((scope) => {
        const meter = meters.get(scope) ?? new PeriodMeter();
        meters.set(scope, meter);
        meter.advance(windowOf(limit, timeZone, payment.timeMs).startMs, payment.timeMs);
        const isPassed = isPast(limit, meter, cents);
        meter.change(payment.timeMs, { cents, fees: 0n, count: 1 });
        return isPassed;
      });
      if (judgedBy === version && (payment.isCurrent ? passed.includes(true) : passed[0]))
        this.faults.add(
          faultAt(payment, 'cap', `The decision on payment ${payment.paymentId} ${breachOf(name, limit)}.`),
        );
    }
  }
}

const breachOf = (name: string, limit: Limit): string =>
  `passes the limit ${describePeriod(limit)} of the shared budget ${JSON.stringify(name)}`;
