import { lostDecisions, mayBeLost } from './allowed-loss.js';
import { CapChecks } from './cap-checks.js';
import { centsOf, Checks, freesBudget, isDecision, type Violation } from './checks.js';
import type { Evidence } from './evidence.js';
import { groupBy } from './group-by.js';
import { itemsIn, RunChecks } from './run-checks.js';
import { StopChecks } from './stop-checks.js';

class Checker extends Checks {
  private isEscalated(paymentId: string): boolean {
    return this.eventsOf(paymentId).some(({ type }) => type.startsWith('outlay.payment.escalated.'));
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
    for (const { id, verdict } of this.payments) {
      const count = this.transfersOf(id).length;
      this.require(count <= 1, 2, `${id} was paid ${count} times`);
      this.require(count === 0 || verdict !== 'DENY', 2, `${id} was denied, and its money moved`);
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

  /** The workload knows which proposals were for one bill, however it spelled the number. */
  bills(): void {
    const paidBy = new Map<number, string>();
    for (const { id, bill } of this.payments) {
      if (bill === undefined || this.transfersOf(id).length === 0) continue;
      this.require(!paidBy.has(bill), 9, `Bill ${bill} was paid by ${paidBy.get(bill)} and by ${id}`);
      paidBy.set(bill, id);
    }
  }

  dates(): void {
    const sendsOf = groupBy(this.evidence.sends, ({ paymentId }) => paymentId);
    for (const { id, notBeforeMs = 0 } of this.payments)
      for (const { atMs } of sendsOf(id))
        this.require(
          atMs >= notBeforeMs,
          2,
          `${id} was sent ${Math.ceil(notBeforeMs - atMs)} ms before its date`,
        );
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
        !this.isOpen(id) || this.isEscalated(id),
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
    for (const { by, isPaid, isFrozen } of this.evidence.floods) {
      this.require(isPaid, 8, `A bystander was not paid in time while the ${by} agent acted`);
      this.require(isFrozen, 8, `A freeze did not take hold in time while the ${by} agent acted`);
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
      const isAlarm = /^outlay\.(ledger\.fault-found|finding\.opened|executor\.halted)\./.test(type);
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

/** Holds a finished run to the promises. */
export function check(evidence: Evidence): Violation[] {
  const lost = lostDecisions(evidence);
  const kept = {
    ...evidence,
    answers: [...evidence.answers.filter(({ id }) => !lost.has(id)), ...itemsIn(evidence)],
  };
  const [capChecks, stopChecks, checker] = [new CapChecks(kept), new StopChecks(kept), new Checker(kept)];
  const runChecks = new RunChecks(kept);
  capChecks.caps();
  capChecks.companyTerms();
  capChecks.asides();
  stopChecks.stops();
  runChecks.decisions();
  runChecks.lines();
  runChecks.approvals();
  checker.transfers();
  checker.dates();
  checker.bills();
  checker.decisions();
  checker.deadlines();
  checker.history();
  checker.bystanders();
  return [capChecks, stopChecks, runChecks, checker].flatMap(({ violations }) => violations);
}
