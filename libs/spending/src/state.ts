import type { MandateStatus, Rate } from '#contracts';
import type { OpenMandateUsage } from './ap2/constraints.js';
import { EarlierBills } from './bills/earlier-bills.js';
import type { Budget, BudgetDefinition } from './budget.js';
import type { DirectoryEntry } from './listing.js';
import { chainOf, rootOf, type MandateRecord } from './mandate.js';
import type { PaymentRow } from './payment.js';
import type { Accounts } from './recipient.js';
import type { IssuerKey } from './signed-terms.js';
import { emptyTimeline, meterWithDates } from './timeline.js';
import type { Usage } from './usage.js';
import { Meters, type Meter, type MeterEntry, type Span, type Sum } from './windows.js';

export interface MandateStanding {
  readonly status: MandateStatus;
  readonly supersededBy: string | null;
  /** For a superseded version. */
  readonly inForce: string | null;
}

export interface OpenMandateStanding {
  readonly usage: OpenMandateUsage;
  readonly isRevoked: boolean;
}

const STRONGEST_FIRST: readonly MandateStatus[] = ['revoked', 'superseded', 'paused'];

/** A part that was not read is a defect, and never taken to be empty. */
function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new RangeError(`The state lacks ${name}`);
  return value;
}

/** All that decisions depend on, as far as some of them need it. `decide` reads it, and `evolve` changes it. */
export class SpendingState {
  frozen = false;
  readonly mandates: Map<string, MandateStanding> = new Map();
  readonly budgets: Map<string, Budget> = new Map();
  readonly meters: Meters = new Meters();
  /** What a meter misses because an earlier release dated payments too early. */
  missed: ReadonlyMap<MeterEntry, Sum> = new Map();
  readonly payments: Map<string, PaymentRow> = new Map();
  /** Of shared budgets, by name. */
  readonly definitions: Map<string, BudgetDefinition> = new Map();
  /** By `rateKey`. Each is read under its budget's lock, so no budget may use what was read for another. */
  readonly rates: Map<string, readonly Rate[] | undefined> = new Map();
  /** Undefined for an id that the directory does not have. */
  readonly payees: Map<string, DirectoryEntry | undefined> = new Map();
  bills: EarlierBills = new EarlierBills();
  /** Undefined where no money may leave, and then no duplicate is looked for either. */
  accounts: Accounts | undefined;
  issuers: readonly IssuerKey[] = [];
  readonly openMandates: Map<string, OpenMandateStanding> = new Map();
  readonly usedClosedMandates: Set<string> = new Set();

  budget(id: string): Budget {
    return required(this.budgets.get(id), id);
  }

  payment(id: string): PaymentRow {
    return required(this.payments.get(id), id);
  }

  definition(name: string): BudgetDefinition {
    return required(this.definitions.get(name), name);
  }

  standing({ id }: MandateRecord): MandateStanding {
    return required(this.mandates.get(id), id);
  }

  /** With the meters of those of the spans that are this budget's. */
  usage(budgetId: string, spans: readonly Span[]): Usage {
    const { reserved, spent, fees } = this.budget(budgetId);
    const meters: Record<string, Meter> = {};
    for (const span of spans) {
      if (span.budgetId !== budgetId) continue;
      const entry = required(this.meters.find(span), span.key);
      const more = this.missed.get(entry);
      const meter = more
        ? { ...entry.meter, cents: entry.meter.cents + more.cents, count: entry.meter.count + more.count }
        : entry.meter;
      const timeline = entry.timeline ?? (span.later && emptyTimeline());
      meters[span.key] = timeline ? meterWithDates(span, meter, timeline) : meter;
    }
    return { reserved, spent, fees, meters };
  }

  /** A stop of any ancestor stops a task. */
  status(mandate: MandateRecord): MandateStatus {
    const statuses = chainOf(mandate).map((member) => this.standing(member).status);
    return STRONGEST_FIRST.find((status) => statuses.includes(status)) ?? 'active';
  }

  /** The version in force, if the one that this is under has been superseded. */
  successor(mandate: MandateRecord): string | undefined {
    return this.standing(rootOf(mandate)).inForce ?? undefined;
  }
}
