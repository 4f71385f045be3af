import type { EventData, Limit, TaskTerms, Terms } from '#contracts';
import { describePeriod, windowOf } from '#mandate-rules';
import { centsRoundedUp, formatAmount, isSameAmount, type Cents } from '#money';
import { PeriodMeter } from './period-meter.js';

type Reservation = EventData<'outlay.payment.held.v1' | 'outlay.payment.approved.v1'>;
type Caps = Pick<TaskTerms, 'maxPerPayment' | 'maxTotal' | 'limits'> & Pick<Terms, 'timeZone'>;

/** A root mandate with all its amendments, or a task. */
interface Account {
  readonly number: number;
  readonly parent: Account | undefined;
  mandateId: string;
  caps: Caps;
  /** Reserved plus spent. */
  used: Cents;
  /** By the key of a limit's window. */
  meters?: Map<string, PeriodMeter>;
}

const isOver = (amount: Cents, cap: string | undefined): boolean =>
  cap !== undefined && amount > centsRoundedUp(cap);

/** Keeps every budget again from the records, to check each decision against the caps in force. */
export class Budgets {
  private readonly accounts: Account[] = [];
  private readonly byId = new Map<string, Account>();
  private readonly rootTerms = new Map<Account, Pick<Terms, 'currency' | 'payees'>>();

  register({ mandateId, rootId, terms }: EventData<'outlay.mandate.registered.v1'>): void {
    const root = this.byId.get(rootId) ?? this.open(rootId, undefined, terms);
    Object.assign(root, { mandateId, caps: capsOf(terms) });
    this.byId.set(mandateId, root);
    this.rootTerms.set(root, { currency: terms.currency, payees: terms.payees });
  }

  openTask({ mandateId, parentId, terms }: EventData<'outlay.task.opened.v1'>): void {
    const parent = this.byId.get(parentId);
    if (parent) this.open(mandateId, parent, { ...terms, timeZone: parent.caps.timeZone });
  }

  accountNumber(mandateId: string): number | undefined {
    return this.byId.get(mandateId)?.number;
  }

  /** Adds to, or with a negative amount frees, the account and all above it. */
  use(accountNumber: number, cents: Cents, decidedAtMs: number): void {
    for (let account = this.accounts[accountNumber]; account; account = account.parent) {
      account.used += cents;
      for (const meter of account.meters?.values() ?? []) meter.change(decidedAtMs, cents);
    }
  }

  /** What the reservation breaches, as phrases. Call it before `use`. */
  breaches(reservation: Reservation, timeMs: number): string[] {
    const { proposal, instruction } = reservation;
    const cents = centsRoundedUp(instruction.amount);
    const breaches: string[] = [];
    let account = this.byId.get(proposal.mandateId);
    if (!account) return [`names the mandate ${proposal.mandateId}, which no earlier record registers`];
    if (!isSameAmount(proposal.amount, instruction.amount))
      breaches.push('pays another amount than was proposed');
    if (cents <= 0n) breaches.push('pays an amount that is not positive');
    for (; account; account = account.parent) {
      const { mandateId, caps, used } = account;
      if (isOver(cents, caps.maxPerPayment))
        breaches.push(`passes the cap of ${caps.maxPerPayment} per payment of ${mandateId}`);
      if (isOver(used + cents, caps.maxTotal))
        breaches.push(
          `takes ${mandateId} to ${formatAmount(used + cents, instruction.currency)}, past its total of ${caps.maxTotal}`,
        );
      for (const limit of caps.limits ?? [])
        if (passesLimit(account, limit, reservation, timeMs))
          breaches.push(`passes the limit ${describePeriod(limit)} of ${mandateId}`);
      const terms = this.rootTerms.get(account);
      if (!terms) continue;
      const payee = terms.payees.find(({ id }) => id === instruction.payeeId);
      if (terms.currency !== instruction.currency)
        breaches.push(`pays in another currency than ${terms.currency}`);
      if (payee?.rail !== instruction.rail || payee.account !== instruction.account)
        breaches.push('pays an account that the mandate does not list');
    }
    return breaches;
  }

  private open(mandateId: string, parent: Account | undefined, terms: Caps): Account {
    const account = { number: this.accounts.length, parent, mandateId, caps: capsOf(terms), used: 0n };
    this.accounts.push(account);
    this.byId.set(mandateId, account);
    return account;
  }
}

function capsOf({ maxPerPayment, maxTotal, limits, timeZone }: Caps): Caps {
  return { maxPerPayment, maxTotal, limits, timeZone };
}

/** The recount misses payments from before an amendment added the limit, so the stated usage is checked as well. */
function passesLimit(
  account: Account,
  limit: Limit,
  { instruction, standings }: Reservation,
  timeMs: number,
): boolean {
  const { key, startMs } = windowOf(limit, account.caps.timeZone, timeMs);
  const meter = account.meters?.get(key) ?? new PeriodMeter();
  (account.meters ??= new Map()).set(key, meter);
  meter.advance(startMs, timeMs);
  const stated = standings
    .find(({ mandateId }) => mandateId === account.mandateId)
    ?.limitUsage?.find(({ period, rolling }) => period === limit.period && rolling === limit.rolling);
  return [meter, { cents: centsRoundedUp(stated?.usedAmount ?? '0'), count: stated?.usedCount ?? 0 }].some(
    ({ cents, count }) =>
      isOver(cents + centsRoundedUp(instruction.amount), limit.maxAmount) ||
      count >= (limit.maxCount ?? Infinity),
  );
}
