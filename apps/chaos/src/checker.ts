import { lostDecisions, mayBeLost } from './allowed-loss.js';
import type { Answered, Budget, Evidence, LedgerEvent } from './evidence.js';
import { groupBy } from './group-by.js';

// It imports nothing of Outlay's, so that one mistake cannot sit on both sides.

export interface Violation {
  /** A promise's number, or that work was left unfinished. */
  readonly broken: number | 'unfinished';
  readonly detail: string;
}

/** Spelled out, so that the checker does not share the product's definition. */
const FREED = ['rejected', 'failed', 'expired', 'returned'];
export const FINAL_STATUSES: readonly string[] = ['denied', 'paid', ...FREED];
const DECISION = /^outlay\.payment\.(approved|held|denied)\.v[12]$/;

const centsOf = (amount: string): number => Number(amount.replace('.', ''));

const isDecision = ({ type, data }: LedgerEvent): boolean => DECISION.test(type) && !data.review;

function freesBudget({ type, data }: LedgerEvent): boolean {
  if (type === 'outlay.payment.booked.v1') return FREED.includes(data.outcome?.status ?? '');
  return type === 'outlay.payment.rejected.v1' || type === 'outlay.payment.hold-expired.v1';
}

class Checker {
  readonly violations: Violation[] = [];
  private readonly payments: Answered[];
  private readonly eventsOf: (paymentId: string) => LedgerEvent[];
  private readonly transfersOf: (paymentId: string) => Evidence['transfers'];

  constructor(private readonly evidence: Evidence) {
    this.payments = [...new Map(evidence.answers.map((answer) => [answer.id, answer])).values()];
    this.eventsOf = groupBy(evidence.events, ({ data }) => data.paymentId);
    this.transfersOf = groupBy(evidence.transfers, ({ reference }) => reference);
  }

  private require(holds: boolean, broken: Violation['broken'], detail: string): void {
    if (!holds) this.violations.push({ broken, detail });
  }

  private isEscalated(paymentId: string): boolean {
    return this.eventsOf(paymentId).some(({ type }) => type === 'outlay.payment.escalated.v1');
  }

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

  /** The most that was reserved or spent at once, in the order of the mandate's stream. */
  private peakUse(payments: readonly Answered[]): number {
    const changes = payments.flatMap(({ id, cents }) => {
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
    const { reserved = '0', spent = '0' } = this.evidence.budgets[id] ?? {};
    this.require(
      moved <= totalCents,
      1,
      `PayPal moved ${moved} cents under ${id}, whose total is ${totalCents}`,
    );
    const agrees = centsOf(spent) <= moved && moved <= centsOf(spent) + centsOf(reserved);
    this.require(
      agrees,
      1,
      `PayPal moved ${moved} cents under ${id}, whose budget shows ${spent} spent and ${reserved} reserved`,
    );
  }

  /** These span several streams, which have no order, so they are held to the money that moved. */
  companyTerms(): void {
    const moved = new Map<string, number>();
    const closed = new Set<string>();
    for (const { id, cents, company } of this.payments) {
      if (!company || this.transfersOf(id).length === 0) continue;
      for (const cap of company.caps) {
        const total = (moved.get(cap.id) ?? 0) + cents;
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

  transfers(): void {
    const answered = new Map(this.payments.map((payment) => [payment.id, payment]));
    for (const { id, reference = '', amount, receiver } of this.evidence.transfers) {
      const asked = answered.get(reference);
      const isApproved = this.eventsOf(reference).some(({ type }) =>
        type.startsWith('outlay.payment.approved.'),
      );
      const isAsAsked = asked?.cents === centsOf(amount) && (asked.receiver ?? receiver) === receiver;
      this.require(
        isApproved && isAsAsked,
        2,
        `Transfer ${id} of ${amount} to ${receiver} has no such approval`,
      );
    }
    for (const { id } of this.payments) {
      const count = this.transfersOf(id).length;
      this.require(count <= 1, 2, `${id} was paid ${count} times`);
      this.require(
        count > 0 || this.evidence.statuses[id] !== 'paid',
        2,
        `${id} shows as paid, and no money moved`,
      );
      this.require(
        count === 0 || !this.eventsOf(id).some(freesBudget),
        3,
        `${id} was freed, and its money moved`,
      );
    }
  }

  decisions(): void {
    const { answers, events, statuses } = this.evidence;
    const withKey = groupBy(answers, ({ key }) => key);
    for (const { id, key, verdict } of this.payments) {
      const chained = this.eventsOf(id).filter(isDecision).length;
      this.require(
        chained === 1,
        4,
        `${id} was answered, and its decision is in the ledger ${chained} times`,
      );
      this.require(
        withKey(key).every((other) => other.id === id && other.verdict === verdict),
        4,
        `Key ${key} got two different answers`,
      );
      this.require(
        FINAL_STATUSES.includes(statuses[id] ?? '') || this.isEscalated(id),
        'unfinished',
        `${id} is ${statuses[id]}, and nobody was told`,
      );
    }
    for (const opened of this.evidence.refusedKeys)
      this.require(mayBeLost(this.evidence, opened), 4, "A task's key was forgotten outside a failover");
    const repeats = events.length - new Set(events.map(({ id }) => id)).size;
    this.require(repeats === 0, 4, `${repeats} events are in the ledger more than once`);
  }

  /** Some approvals last longer than the run, so only a wrong clock can have expired them. */
  deadlines(): void {
    const { events, statuses, endedAt } = this.evidence;
    for (const {
      data: { paymentId = '', deadline },
    } of events) {
      const isEarly = statuses[paymentId] === 'expired' && deadline !== undefined && deadline > endedAt;
      this.require(!isEarly, 'unfinished', `${paymentId} expired before its deadline`);
    }
  }

  bystanders(): void {
    for (const { isPaid, isFrozen } of this.evidence.floods) {
      this.require(isPaid, 8, 'A bystander was not paid while the noisy agent acted');
      this.require(isFrozen, 8, 'A freeze did not take hold while the noisy agent acted');
    }
  }

  history(): void {
    const {
      rebuildChanged,
      exportVerifies,
      editedExportVerifies,
      events,
      verdictBeforeSearch,
      verdictAfterSearch,
    } = this.evidence;
    this.require(!rebuildChanged, 5, 'Rebuilding from events gave another state');
    this.require(this.evidence.ledgerIsIntact, 6, 'The ledger says that it is not intact');
    this.require(exportVerifies, 6, 'The honest export does not verify');
    this.require(!editedExportVerifies, 6, 'An edited export verifies');
    for (const { type, data } of events) {
      const isAlarm = type === 'outlay.ledger.fault-found.v1' || type === 'outlay.finding.opened.v1';
      // When PayPal declines the repeat of an unanswered call, the payment really does need a person.
      const isStuck = data.kind === 'stuck' && this.isEscalated(data.paymentId ?? '');
      const isHole =
        this.evidence.hasLostMessages && data.message?.startsWith('The ledger is incomplete') === true;
      const isTrue = isStuck || isHole;
      this.require(!isAlarm || isTrue, 6, `A false alarm was raised: ${data.kind}: ${data.message}`);
    }
    this.require(
      verdictBeforeSearch === 'not_verified',
      7,
      `Before any search the verdict was ${verdictBeforeSearch}`,
    );
    this.require(
      verdictAfterSearch === 'verified_zero',
      7,
      `After a search the verdict was ${verdictAfterSearch}`,
    );
  }
}

/** Holds a finished run to the eight promises. */
export function check(evidence: Evidence): Violation[] {
  const lost = lostDecisions(evidence);
  const checker = new Checker({ ...evidence, answers: evidence.answers.filter(({ id }) => !lost.has(id)) });
  checker.caps();
  checker.companyTerms();
  checker.transfers();
  checker.decisions();
  checker.deadlines();
  checker.history();
  checker.bystanders();
  return checker.violations;
}
