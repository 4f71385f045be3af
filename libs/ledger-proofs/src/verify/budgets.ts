import type { EventData, TaskTerms, Terms } from '#contracts';
import { centsRoundedUp, formatAmount, isSameAmount, type Cents } from '#money';

type Reservation = EventData<'outlay.payment.held.v1' | 'outlay.payment.approved.v1'>;

/** A root mandate with all its amendments, or a task. */
interface Account {
  readonly number: number;
  readonly parent: Account | undefined;
  mandateId: string;
  caps: Pick<TaskTerms, 'maxPerPayment' | 'maxTotal' | 'limits'>;
  /** Reserved plus spent. */
  used: Cents;
}

/** Keeps every budget again from the records, to check each decision against the caps in force. */
export class Budgets {
  /** Whether any decision fell under a limit per period. */
  sawPeriodLimits = false;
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
    if (parent) this.open(mandateId, parent, terms);
  }

  accountNumber(mandateId: string): number | undefined {
    return this.byId.get(mandateId)?.number;
  }

  /** Adds to, or with a negative amount frees, the account and all above it. */
  use(accountNumber: number, cents: Cents): void {
    for (let account = this.accounts[accountNumber]; account; account = account.parent) account.used += cents;
  }

  /** What the reservation breaches, as phrases. Call it before `use`. */
  breaches(reservation: Reservation): string[] {
    const { proposal, instruction } = reservation;
    const breaches: string[] = [];
    let account = this.byId.get(proposal.mandateId);
    if (!account) return [`names the mandate ${proposal.mandateId}, which no earlier record registers`];
    if (!isSameAmount(proposal.amount, instruction.amount))
      breaches.push('pays another amount than was proposed');
    if (centsRoundedUp(instruction.amount) <= 0n) breaches.push('pays an amount that is not positive');
    for (; account; account = account.parent) {
      breaches.push(...this.capBreaches(account, reservation));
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

  private capBreaches({ mandateId, caps, used }: Account, { instruction, standings }: Reservation): string[] {
    const cents = centsRoundedUp(instruction.amount);
    const over = (amount: Cents, cap?: string): boolean => cap !== undefined && amount > centsRoundedUp(cap);
    const breaches: string[] = [];
    if (over(cents, caps.maxPerPayment))
      breaches.push(`passes the cap of ${caps.maxPerPayment} per payment of ${mandateId}`);
    if (over(used + cents, caps.maxTotal)) {
      const total = formatAmount(used + cents, instruction.currency);
      breaches.push(`takes ${mandateId} to ${total}, past its total of ${caps.maxTotal}`);
    }
    const usages = standings.find((standing) => standing.mandateId === mandateId)?.limitUsage;
    for (const { period, rolling, maxAmount, maxCount = Infinity } of caps.limits ?? []) {
      this.sawPeriodLimits = true;
      const usage = usages?.find((limit) => limit.period === period && limit.rolling === rolling);
      if (
        over(centsRoundedUp(usage?.usedAmount ?? '0') + cents, maxAmount) ||
        (usage?.usedCount ?? 0) >= maxCount
      )
        breaches.push(`passes the limit per ${period ?? rolling} of ${mandateId}`);
    }
    return breaches;
  }

  private open(mandateId: string, parent: Account | undefined, terms: Account['caps']): Account {
    const account = { number: this.accounts.length, parent, mandateId, caps: capsOf(terms), used: 0n };
    this.accounts.push(account);
    this.byId.set(mandateId, account);
    return account;
  }
}

function capsOf({ maxPerPayment, maxTotal, limits }: Account['caps']): Account['caps'] {
  return { maxPerPayment, maxTotal, limits };
}
