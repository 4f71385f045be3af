import { Inject, Injectable } from '@nestjs/common';
import type { OutlayEvent, RunRefusal, Tier } from '#contracts';
import { Database } from '#eventing';
import { formatAmount, type Cents } from '#money';
import { SETTINGS } from '#service';
import {
  decide,
  evolve,
  readInvoiceNumber,
  shortfallsOf,
  tiersAbove,
  distinctTiers,
  type DecisionType,
} from '#spending';
import { decisionEvent } from '../decisions/decision-events.js';
import { DecisionWriter } from '../decisions/writer.js';
import { LISTED } from '../holds/ending.js';
import { newId } from '../ids.js';
import { NO_GUARD } from '../locks.js';
import { InForceService } from '../mandates/in-force.service.js';
import type { PolicySettings } from '../settings.js';
import { slicer } from '../slices.js';
import { SNAPSHOT } from '../state/budget-rows.js';
import { StoredState } from '../state/stored-state.js';
import { concernsOverItems, readDocumentsOf, requestOf, type Source } from './item-requests.js';
import { findRepeats, type Fingerprint } from './repeats.js';
import type { DraftItem } from './run-body.js';
import type { RunJudgement } from './run-state.js';
import { readRunRuleInput, type RunRuleInput } from './run-rule-input.js';

/** What a run's items would come to, were they decided now. */
export interface Survey {
  readonly judgement: RunJudgement;
  readonly refused: RunRefusal[];
  /** That it repeats a recent run, if it does. */
  readonly repeatConcerns: RunJudgement['concerns'];
  /** With fees, by line, of those that no rule refuses. */
  readonly costs: ReadonlyMap<number, Cents>;
}

class Tally {
  readonly costs = new Map<number, Cents>();
  readonly concerns = new Map<string, number>();
  readonly fingerprints: Fingerprint[] = [];
  refused: RunRefusal[] = [];
  refusedCount = 0;
  tiers: Tier[] = [];
  cents = 0n;
  feeCents = 0n;
}

const JUDGED_AT_ONCE = 100;
const ALONE = { mustHold: false, expiresAt: '', rest: { cents: 0n, count: 0 } };

/** Judges all items of a run without a lock and without storing any, so that one which does not fit reserves nothing. */
@Injectable()
export class SurveyService {
  constructor(
    private readonly database: Database,
    private readonly inForce: InForceService,
    private readonly writer: DecisionWriter,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  async survey(source: Source, items: readonly DraftItem[]): Promise<Survey> {
    const { header, mandate } = source;
    const readInput = (): Promise<RunRuleInput> =>
      this.database.transaction((tx) => readRunRuleInput(tx, this.inForce, mandate, header), SNAPSHOT);
    const tally = new Tally();
    const first = await readInput();
    let state = new StoredState(NO_GUARD);
    let lastPayees = new Set<string | undefined>();
    for (const chunk of first.breaches.length > 0 ? [] : await inChunks(items)) {
      // Limits for each payee need all its items, and keeping everybody's sums would take too much memory.
      if (!chunk.some(({ payee }) => lastPayees.has(payee))) state = new StoredState(NO_GUARD);
      lastPayees = new Set(chunk.map(({ payee }) => payee));
      await this.writer.givingWay(() => this.judge(source, chunk, state, tally));
    }
    const now = first.breaches.length > 0 ? first : await readInput();
    const { costs, cents, feeCents, refusedCount } = tally;
    const { concern } = await findRepeats(this.database, header, tally.fingerprints);
    const shortfalls =
      costs.size === 0
        ? []
        : shortfallsOf(now, { cents: cents + feeCents, count: costs.size }, [...costs.values()]);
    const repeatConcerns = concern ? [concern] : [];
    const concerns = [...repeatConcerns, ...concernsOverItems(tally.concerns)];
    const tiers = tiersAbove(now.links, cents, tally.tiers);
    const isDenied = now.breaches.length + shortfalls.length > 0 || costs.size === 0;
    const judgement: RunJudgement = {
      verdict: isDenied ? 'DENY' : tiers.length + concerns.length > 0 ? 'HOLD' : 'ALLOW',
      count: costs.size,
      total: formatAmount(cents, header.currency),
      fees: formatAmount(feeCents, header.currency),
      refusedCount,
      breaches: now.breaches,
      shortfalls,
      tiers,
      concerns,
    };
    return { judgement, refused: firstLines(tally.refused), repeatConcerns, costs };
  }

  private async judge(
    source: Source,
    items: readonly DraftItem[],
    state: StoredState,
    tally: Tally,
  ): Promise<void> {
    const documents = await readDocumentsOf(this.database, items);
    const requests = items.map((item) => requestOf(source, item, ALONE, documents));
    const subjects = await this.database.transaction(
      async (tx) => {
        const { of } = await this.inForce.read(tx, [source.mandate], state);
        const mandate = of(source.mandate);
        return state.readSubjects(
          tx,
          requests.map((request) => ({ ...request, mandate })),
          { guardsRecipients: true },
        );
      },
      { ...SNAPSHOT, reusePlans: true },
    );
    const lineOfId = new Map<string, number>();
    const pause = slicer();
    for (const [at, subject] of subjects.entries()) {
      const [{ line, payee, amount }, { invoice }] = [items[at] as DraftItem, subject.facts];
      const judged = decide(
        state,
        { proposal: subject.proposal, ap2: undefined, subject, documents: subject.cited },
        state.nowMs,
        this.settings,
      );
      const { judgement } = judged;
      const { bill } = subject;
      // A longer amount was never paid, and would not fit a bigint.
      if (bill && amount.length < 16)
        tally.fingerprints.push({ line, recipient: bill.recipient, cents: bill.cents, invoice });
      if (judgement.verdict === 'DENY') {
        const { rule = 'mandate', reason = '', message = '', duplicateOf = '' } = judgement.breaches[0] ?? {};
        const twin = lineOfId.get(duplicateOf);
        tally.refused.push({
          line,
          payee,
          amount,
          rule,
          reason,
          message: twin ? message.replace(duplicateOf, `line ${twin}`) : message,
        });
        if (++tally.refusedCount % LISTED === 0) tally.refused = firstLines(tally.refused);
        continue;
      }
      const id = newId('pay', state.nowMs);
      const decision = decisionEvent(
        { ...judged, request: subject },
        { keyHash: '', bodyHash: '' },
        this.settings,
        id,
      );
      const place = {
        streamid: subject.stream,
        streamposition: 0,
        time: new Date(state.nowMs).toISOString(),
      };
      const row = evolve(state, { ...decision, ...place } as OutlayEvent<DecisionType>);
      if (bill) state.bills.add(row, bill);
      lineOfId.set(id, line);
      tally.cents += BigInt(row.cents);
      tally.feeCents += BigInt(row.fee_cents);
      tally.costs.set(line, BigInt(row.cents) + BigInt(row.fee_cents));
      if (judgement.verdict === 'HOLD') {
        tally.tiers = distinctTiers([...tally.tiers, ...judgement.tiers]);
        for (const { reason } of judgement.concerns)
          tally.concerns.set(reason, (tally.concerns.get(reason) ?? 0) + 1);
      }
      await pause();
    }
    state.payments.clear();
  }
}

const firstLines = (refused: RunRefusal[]): RunRefusal[] =>
  refused.sort((a, b) => a.line - b.line).slice(0, LISTED);

/** Items that could be the same bill are brought together, since each chunk is compared only with itself and with history. */
async function inChunks(items: readonly DraftItem[]): Promise<DraftItem[][]> {
  const pause = slicer();
  const keyed: { item: DraftItem; payee: string; bill: string }[] = [];
  for (const item of items) {
    const { payee = '', captureId = '', invoice, amount } = item;
    keyed.push({
      item,
      payee,
      bill: `${captureId.toUpperCase()} ${readInvoiceNumber(invoice)?.joined ?? amount}`,
    });
    await pause();
  }
  const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);
  keyed.sort((a, b) => compare(a.payee, b.payee) || compare(a.bill, b.bill));
  const chunks: DraftItem[][] = [];
  for (const [at, { item, payee, bill }] of keyed.entries()) {
    const [size, last] = [chunks.at(-1)?.length ?? Infinity, keyed[at - 1]];
    // A chunk ends between payees if it can, or else between bills.
    const limit = JUDGED_AT_ONCE * (payee !== last?.payee ? 1 : bill !== last.bill ? 2 : 3);
    if (size >= limit) chunks.push([item]);
    else chunks.at(-1)?.push(item);
  }
  return chunks.map((chunk) => chunk.sort((a, b) => a.line - b.line));
}
