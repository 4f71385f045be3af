import { isFreed, type EventData, type Limit, type OutcomeStatus, type Rate } from '#contracts';
import { describePeriod, windowOf } from '#spending';
import { centsRoundedUp, type Cents } from '#money';
import { allowanceOf, dueMsOf, isCurrent, scopesOf, type Reservation } from './caps.js';
import type { Recipient } from './bill-keys.js';
import { faultAt, type FaultList, type Place } from './faults.js';
import { isPast, PeriodMeter } from './period-meter.js';
import { RateAudit, worthOf } from './rate-audit.js';

type Definition = EventData<'budget.set'>;

interface Payment extends Place, Recipient {
  readonly paymentId: string;
  readonly cents: Cents;
  readonly currency: string;
  /** The least that it has taken beside its amount: its allowance, or a smaller fee. */
  fee: Cents;
  readonly isCurrent: boolean;
  /** When it counts: at its date, or else at its decision. */
  readonly timeMs: number;
  fate: 'open' | 'paid' | 'freed';
}

interface Charge {
  readonly payment: Payment;
  readonly version: number;
  readonly rates: readonly Rate[];
}

const NO_RATES: readonly Rate[] = [];

/**
 * A shared budget's payments lie in several streams, and a ledger may lack the newest events of any. So the recount takes only
 * what certainly counted all along: payments that were paid and never freed. Each decision's own statement must fit as well.
 */
export class SharedBudgetAudit {
  private readonly definitions: Definition[] = [];
  private readonly charges = new Map<string, Charge[]>();
  private readonly open = new Map<string, Payment>();

  readonly rates: RateAudit;

  constructor(private readonly faults: FaultList) {
    this.rates = new RateAudit(faults);
  }

  define(definition: Definition): void {
    this.definitions.push(definition);
  }

  /** Gives what the decision breaches by its own statement, as phrases. */
  charge(reservation: Reservation, timeMs: number, { index, line }: Place): string[] {
    const { paymentId, instruction, budgets = [] } = reservation;
    const { payeeId, rail, account, captureId, currency } = instruction;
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
      currency,
      fee,
      isCurrent: isCurrent(reservation),
      fate: 'open',
    };
    if (budgets.length > 0) this.open.set(payment.paymentId, payment);
    return budgets.flatMap(({ name, version, limitUsage, currency: to = currency, rates = NO_RATES }) => {
      const charges = this.charges.get(name) ?? [];
      this.charges.set(name, charges);
      charges.push({ payment, version, rates });
      this.rates.use(paymentId, rates, timeMs, payment);
      const cost = worthOf(cents + fee, currency, to, rates);
      if (cost === undefined) return lacksRate(name);
      return limitUsage
        .filter((limit) =>
          isPast(limit, { cents: centsRoundedUp(limit.usedAmount), count: limit.usedCount }, cost),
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
    this.rates.finish();
    for (const definition of this.definitions) this.checkCurrency(definition);
    for (const definition of this.definitions)
      for (const limit of definition.limits) this.recount(definition, limit);
  }

  /** A decision could state a rate into any currency, or none, so it is held to the budget's own. */
  private checkCurrency({ name, version, currency }: Definition): void {
    for (const { payment, rates, version: judgedBy } of this.charges.get(name) ?? [])
      if (judgedBy === version && worthOf(0n, payment.currency, currency, rates) === undefined)
        this.faults.add(
          faultAt(payment, 'cap', `The decision on payment ${payment.paymentId} ${lacksRate(name)}.`),
        );
  }

  private recount({ name, version, timeZone, currency }: Definition, limit: Limit): void {
    const meters = new Map<string, PeriodMeter>();
    for (const { payment, rates, version: judgedBy } of this.charges.get(name) ?? []) {
      if (payment.fate !== 'paid' || judgedBy > version) continue;
      const cents = worthOf(payment.cents + payment.fee, payment.currency, currency, rates) ?? 0n;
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

const lacksRate = (name: string): string =>
  `states no rate into the currency of the shared budget ${JSON.stringify(name)}`;
