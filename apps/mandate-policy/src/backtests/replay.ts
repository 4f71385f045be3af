import type { Backtest, OutlayEvent, Terms, TermsInForce } from '#contracts';
import { inherit } from '#mandate-rules';
import { isSharedBudgetId, sharedBudgetId } from '../budgets/shared-budget.js';
import { History, type Reservation } from './history.js';
import { recordedAnswer, rejudge, type Recorded, type Sources } from './rejudge.js';

const LISTED = 1_000;

/** A bound that is not given is that of the version. */
export interface Span {
  readonly versionId: string;
  readonly fromMs: number | undefined;
  readonly toMs: number | undefined;
}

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
  private readonly supposed = new History();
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
        return event.data.review ? undefined : this.decide(event, isWithin);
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
    const { data } = event;
    const { proposal } = data;
    const old = recordedAnswer(event);
    const id = 'paymentId' in data ? data.paymentId : data.checkId;
    const ofMandates = data.standings.map(({ mandateId }, depth) =>
      depth === 0 ? event.streamid : mandateId,
    );
    const recorded: Reservation = {
      id,
      proposal,
      verdict: old.verdict,
      atMs: Date.parse(event.time),
      budgetIds: [...ofMandates, ...(data.budgets ?? []).map(({ name }) => sharedBudgetId(name))],
      isOfDirectory: data.listing !== undefined,
      isReplayed: false,
    };
    const wasReserved = 'instruction' in data;
    if (isWithin) await this.replay(event, recorded, ofMandates, wasReserved);
    else if (wasReserved) this.reserve(recorded);
    // What really happened matters only where other mandates have a part in it.
    if (wasReserved && (data.budgets ?? data.listing))
      this.actual.reserve({ ...recorded, budgetIds: recorded.budgetIds.filter(isSharedBudgetId) });
  }

  private async replay(
    event: Recorded,
    recorded: Reservation,
    ofMandates: readonly string[],
    wasReserved: boolean,
  ): Promise<void> {
    const { draft, actual, supposed, result } = this;
    const { id, proposal } = recorded;
    const tasks = ofMandates.slice(1).flatMap((taskId) => this.tasks.get(taskId) ?? []);
    const { answer, doubts, isOfDirectory } = await rejudge(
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
    if (answer.verdict !== 'DENY' && (this.countsChecks || event.type !== 'check.recorded')) {
      const budgetIds = [...ofMandates, ...(draft.budgets ?? []).map(sharedBudgetId)];
      this.reserve({ ...recorded, verdict: answer.verdict, budgetIds, isOfDirectory, isReplayed: true });
      if (!wasReserved) supposed.close(id);
    }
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
  }

  private reserve(reservation: Reservation): void {
    this.size++;
    this.supposed.reserve(reservation);
  }
}
