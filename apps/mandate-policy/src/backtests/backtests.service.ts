import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Backtest, BacktestRequest, Caller, OutlayEvent, Terms } from '#contracts';
import { ASSERT_FIT, Database, parseStoredEvent, readClockMs, readStreams } from '#eventing';
import { checkTerms, factorOf, type Bill, type MandateRecord, type Mark } from '#spending';
import { Problem, SETTINGS, Shutdown } from '#service';
import { BudgetsService } from '../budgets/budgets.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { readPayees } from '../directory/payee-rows.js';
import type { PayeeState } from '../directory/payee-state.js';
import { readCited } from '../documents/document-rows.js';
import { readEvidenceMarks, readProposalText } from '../payments/proposal-texts.js';
import type { PolicySettings } from '../settings.js';
import { slicer } from '../slices.js';
import { readRatesBetween } from '../state/rate-rows.js';
import { readDefinitions } from '../state/shared-budgets.js';
import type { Recorded, Sources } from './case.js';
import { OtherMandates } from './other-mandates.js';
import { Replay } from './replay.js';
import pLimit from 'p-limit';

const PAGE_EVENTS = 200;
const MAX_PAYMENTS = 300_000;
const MAX_WAITING = 4;

const isProposal = (event: OutlayEvent): event is Recorded => 'proposal' in event.data;

/** Replays history under draft terms. It takes no lock and holds no transaction, and runs one at a time. */
@Injectable()
export class BacktestsService {
  private readonly limit = pLimit(1);

  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
    private readonly budgets: BudgetsService,
    private readonly shutdown: Shutdown,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  async run(request: BacktestRequest, caller: Caller): Promise<Backtest> {
    const checked = checkTerms(request.terms);
    if (!checked.ok)
      throw Problem.invalid(
        checked.errors.map(({ field, message }) => ({ field: `terms.${field}`, message })),
      );
    if (Date.parse(request.to ?? '') < Date.parse(request.from ?? ''))
      throw Problem.invalidField('to', 'must not be before from');
    const mandate = await this.mandates.require(request.mandateId, caller);
    if (mandate.parent)
      throw Problem.invalidField(
        'mandateId',
        "must be a mandate and not a task; its tasks' proposals are replayed with it",
      );
    await this.budgets.assertUsableBy(checked.value);
    if (this.limit.pendingCount >= MAX_WAITING)
      throw Problem.tooManyRequests('Other backtests are waiting. Send it again later.', 10);
    return this.limit(() => this.replay(checked.value, mandate, request));
  }

  private async replay(
    draft: Terms,
    mandate: MandateRecord,
    { from, to, countChecks = false }: BacktestRequest,
  ): Promise<Backtest> {
    const { database } = this;
    const startedAtMs = await readClockMs(database);
    const payees = new LRUCache<string, { state: PayeeState | undefined }>({ max: 5_000 });
    let texts = new Map<string, Mark | undefined>();
    let others: OtherMandates | undefined;
    const span = {
      versionId: mandate.id,
      fromMs: from ? Date.parse(from) : undefined,
      toMs: to ? Date.parse(to) : undefined,
    };
    const replay = new Replay(draft, span, countChecks, {
      budgets: await readBudgetsOf(database, draft),
      payee: async (id) => {
        if (!payees.has(id)) payees.set(id, { state: (await readPayees(database, [id])).get(id) });
        return payees.get(id)?.state;
      },
      fees: this.settings,
      hasText: (id) => texts.has(id),
      evidenceMark: (id) => texts.get(id),
      elsewhere: (bill, event) => (others as OtherMandates).near(bill, event),
      documents: ({ data }) => readCited(database, data.documents),
      evidence: async (id) => (await readProposalText(database, id)).evidence,
    });
    const pause = slicer();
    reading: for await (const messages of this.pagesOf(mandate.rootId)) {
      const events: OutlayEvent[] = [];
      for (const message of messages) {
        events.push(parseStoredEvent(message).event);
        await pause();
      }
      const proposals = events.filter(isProposal);
      texts = await readEvidenceMarks(
        database,
        proposals.flatMap(({ data }) =>
          (data.evidenceHash ?? data.documents) && 'paymentId' in data ? data.paymentId : [],
        ),
      );
      const bills: (Bill | undefined)[] = [];
      for (const event of proposals) bills.push(await replay.billUnderDraft(event));
      others = await OtherMandates.read(
        database,
        proposals,
        bills.filter((bill) => bill !== undefined),
      );
      for (const event of events) {
        await replay.take(event);
        if (replay.endedAtMs !== undefined) break reading;
        await pause();
      }
      if (replay.size > MAX_PAYMENTS)
        throw Problem.tooLarge(
          `The mandate has more than ${MAX_PAYMENTS} payments up to the end of the span. Give an earlier "to".`,
        );
    }
    return {
      mandateId: mandate.id,
      from: from ?? mandate.createdAt,
      to: to ?? new Date(replay.endedAtMs ?? startedAtMs).toISOString(),
      ...replay.result,
    };
  }

  /** Up to where the stream ends now, so that a busy mandate's replay ends too. */
  private async *pagesOf(stream: string): AsyncGenerator<string[]> {
    const [head] = await this.database.query<{ position: string }>(
      `SELECT position FROM streams WHERE id = $1 AND ${ASSERT_FIT}`,
      [stream],
    );
    const last = Number(head?.position ?? 0);
    for (let after = 0; after < last; after += PAGE_EVENTS) {
      if (this.shutdown.signal.aborted)
        throw Problem.unavailable('The service is stopping. Send the same request again.');
      const rows = await readStreams(this.database, [stream], after, Math.min(last - after, PAGE_EVENTS));
      yield rows.map(({ message }) => message);
    }
  }
}

async function readBudgetsOf(
  database: Database,
  { budgets = [], currency }: Terms,
): Promise<Sources['budgets']> {
  const entries = (await readDefinitions(database, budgets)).map(async (budget) => {
    const rates =
      budget.currency === currency ? undefined : await readRatesBetween(database, currency, budget.currency);
    return [budget.name, { ...budget, factor: rates && factorOf(rates, budget.currency) }] as const;
  });
  return new Map(await Promise.all(entries));
}
