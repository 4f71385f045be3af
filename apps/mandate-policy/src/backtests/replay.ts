import type { Backtest, OutlayEvent, Terms, TermsInForce } from '#contracts';
import { factorsOf, inherit, isSharedBudgetId, isDecision, sharedBudgetId, type Bill } from '#spending';
import { toCents } from '#money';
import { recordedAnswer, type Recorded, type Sources } from './case.js';
import { changesTo, History, type Reservation } from './history.js';
import { billOfRecorded, rejudge } from './rejudge.js';

const LISTED = 1_000;

/** A bound that is not given is that of the version. */
export interface Span {
  readonly versionId: string;
  readonly fromMs: number | undefined;
  readonly toMs: number | undefined;
}

/** A hold may go on to another course, by an amendment or an answer. */
const isSameCharge = (recorded: Reservation, replayed: Reservation): boolean =>
  [recorded, replayed].every(({ verdict }) => verdict === 'ALLOW') &&
  recorded.bill.recipient === replayed.bill.recipient &&
  recorded.feeAllowance === (replayed.feeAllowance ?? 0n) &&
  recorded.budgetIds.join() === replayed.budgetIds.join();

/** Goes through one root's events. Before the span they count as recorded, and within it they are judged under the draft. */
export class Replay {
  readonly result: Omit<Backtest, 'mandateId' | 'from' | 'to'> = {
    counts: { ALLOW: 0, HOLD: 0, DENY: 0 },
    recordedCounts: { ALLOW: 0, HOLD: 0, DENY: 0 },
    changed: [],
    changedCount: 0,
    notJudged: [],
    notJudgedCount: 0,
  };
  /** How many payments are held in memory. */
  size = 0;
  /** When the span ended, once an event after it has come. */
  endedAtMs: number | undefined;
  private readonly actual = new History();
  private readonly supposed = History.withBills();
  private readonly tasks = new Map<string, { then: TermsInForce; draft: TermsInForce }>();
  private inForce: Terms;
  private hasReachedVersion = false;

  constructor(
    private readonly draft: Terms,
    private readonly span: Span,
    private readonly countsChecks: boolean,
    private readonly sources: Sources,
  ) {
    this.inForce = draft;
  }

  async take(event: OutlayEvent): Promise<void> {
    const { versionId, fromMs, toMs } = this.span;
    const atMs = Date.parse(event.time);
    const isNextVersion = event.type === 'mandate.registered' && this.hasReachedVersion;
    if (toMs === undefined ? isNextVersion : atMs > toMs) return void (this.endedAtMs = atMs);
    const isWithin = fromMs === undefined ? this.hasReachedVersion : atMs >= fromMs;
    switch (event.type) {
      case 'mandate.registered':
        this.hasReachedVersion ||= event.data.mandateId === versionId;
        return void (this.inForce = event.data.terms);
      case 'task.opened': {
        const { mandateId, parentId, terms } = event.data;
        const parent = this.tasks.get(parentId) ?? {
          then: this.inForce,
          draft: isWithin ? this.draft : this.inForce,
        };
        return void this.tasks.set(mandateId, {
          then: inherit(parent.then, terms),
          draft: inherit(parent.draft, terms),
        });
      }
      case 'payment.approved':
      case 'payment.scheduled':
        return isDecision(event) ? this.decide(event, isWithin) : undefined;
      case 'payment.held':
      case 'payment.denied':
      case 'check.recorded':
        return this.decide(event, isWithin);
      case 'payment.rejected':
      case 'payment.hold-expired':
      case 'payment.hold-amended':
      case 'payment.booked':
        this.actual.settle(event);
        return this.supposed.settle(event);
      default:
        return undefined;
    }
  }

  private async decide(event: Recorded, isWithin: boolean): Promise<void> {
    const ofMandates = event.data.standings.map(({ mandateId }, depth) =>
      depth === 0 ? event.streamid : mandateId,
    );
    const recorded = this.reservationIn(event, ofMandates);
    if (!isWithin) return recorded && this.reserve(recorded);
    const replayed = await this.replay(event, ofMandates);
    if (recorded && replayed && isSameCharge(recorded, replayed)) return this.reserve(replayed);
    // What really happened matters only where other mandates have a part in it.
    if (recorded && event.data.budgets)
      this.actual.reserve({ ...recorded, budgetIds: recorded.budgetIds.filter(isSharedBudgetId) });
    if (!replayed) return;
    const { id, budgetIds, factors } = replayed;
    const ofChanges = Object.entries(factors ?? {}).map(
      ([budgetId, factor]) => [changesTo(budgetId), factor] as const,
    );
    this.reserve({
      ...replayed,
      budgetIds: [...budgetIds, ...budgetIds.filter(isSharedBudgetId).map(changesTo)],
      factors: factors && { ...factors, ...Object.fromEntries(ofChanges) },
    });
    if (!recorded) this.supposed.close(id);
  }

  private reservationIn(event: Recorded, ofMandates: readonly string[]): Reservation | undefined {
    const { data } = event;
    if (!('instruction' in data)) return undefined;
    const { payeeId: id, payeeName: name, rail, account } = data.instruction;
    return {
      id: data.paymentId,
      proposal: data.proposal,
      bill: billOfRecorded(event, { id, name, rail, account }, this.sources),
      feeAllowance: toCents(data.feeAllowance ?? '0'),
      verdict: recordedAnswer(event).verdict,
      atMs: Date.parse(event.time),
      budgetIds: [...ofMandates, ...(data.budgets ?? []).map(({ name }) => sharedBudgetId(name))],
      factors: factorsOf(data.budgets),
      isReplayed: false,
    };
  }

  /** The bill that a proposal would be under the draft, to look for in other mandates beforehand. */
  async billUnderDraft(event: Recorded): Promise<Bill | undefined> {
    const { payee: id = '' } = event.data.proposal;
    const listed = this.draft.payees.find((payee) => payee.id === id);
    const state = listed || !this.draft.payeeGroups ? undefined : await this.sources.payee(id);
    const payee = listed ?? (state && { id, ...(state.inForce ?? state.latest) });
    return payee && billOfRecorded(event, payee, this.sources);
  }

  private async replay(event: Recorded, ofMandates: readonly string[]): Promise<Reservation | undefined> {
    const { draft, actual, supposed, result } = this;
    const { proposal } = event.data;
    const id = 'paymentId' in event.data ? event.data.paymentId : event.data.checkId;
    const tasks = ofMandates.slice(1).flatMap((taskId) => this.tasks.get(taskId) ?? []);
    const { answer, doubts, bill, feeAllowance, factors } = await rejudge(
      {
        event,
        budgetIds: ofMandates,
        then: [this.inForce, ...tasks.map((task) => task.then)],
        draft: [draft, ...tasks.map((task) => task.draft)],
        actual,
        supposed,
      },
      this.sources,
    );
    const old = recordedAnswer(event);
    result.counts[answer.verdict]++;
    result.recordedCounts[old.verdict]++;
    if ((answer.verdict !== old.verdict || answer.rule !== old.rule) && result.changedCount++ < LISTED) {
      const { amount, currency, payee = null } = proposal;
      result.changed.push({ id, decidedAt: event.time, amount, currency, payee, old, new: answer });
    }
    const [doubt] = doubts;
    if (doubt && result.notJudgedCount++ < LISTED)
      result.notJudged.push({ id, ...doubt, message: doubts.map(({ message }) => message).join(' ') });
    if (!bill || (event.type === 'check.recorded' && !this.countsChecks)) return undefined;
    const budgetIds = [...ofMandates, ...(draft.budgets ?? []).map(sharedBudgetId)];
    const atMs = Date.parse(event.time);
    return {
      id,
      proposal,
      bill,
      feeAllowance,
      verdict: answer.verdict,
      atMs,
      budgetIds,
      factors,
      isReplayed: true,
    };
  }

  private reserve(reservation: Reservation): void {
    this.size++;
    this.supposed.reserve(reservation);
  }
}
