import type { SubmissionResult } from '#contracts';
import type { Journal, LockedStreams, Transaction } from '#eventing';
import { judge } from '#mandate-rules';
import { Problem } from '#service';
import type { DecisionType } from '../books/payment-row.js';
import { Standing } from '../mandates/standing.js';
import { checkView, paymentView, type DecidedPayment } from '../payments/payment-view.js';
import { storeProposalTexts, type StoredText } from '../payments/proposal-texts.js';
import type { PolicySettings } from '../settings.js';
import { checkFact, decisionFact, nearlyUsedFact, type Judged } from './decision-facts.js';
import { Precedents } from './precedents.js';
import type { DecisionRequest } from './request.js';

const KEY_REUSED = new Problem(
  422,
  'idempotency-key-reused',
  'This Idempotency-Key was used with a different body. Send the same body to get its answer, or a new key for a new payment.',
).toBody();

/** One transaction's worth of decisions: it reads once, decides in memory, and writes once. */
export class Sitting {
  private readonly texts: StoredText[] = [];

  private constructor(
    private readonly streams: LockedStreams,
    private readonly standing: Standing,
    private readonly precedents: Precedents,
    private readonly settings: PolicySettings,
  ) {}

  static async decideAll(
    tx: Transaction,
    journal: Journal,
    settings: PolicySettings,
    requests: readonly DecisionRequest[],
  ): Promise<SubmissionResult[]> {
    const streamIds = requests.map(({ stream }) => stream);
    const entries = requests.flatMap(({ entry }) => entry ?? []);
    // One round trip. Postgres runs them in this order, so nothing is read before the locks are held.
    const locking = journal.lock(tx, streamIds);
    const reading = Standing.read(tx, entries);
    const [streams, standing, precedents] = await Promise.all([
      locking,
      reading,
      Precedents.read(tx, requests),
    ]);
    const sitting = new Sitting(streams, standing, precedents, settings);
    const results = requests.map((request) => sitting.answer(request));
    await Promise.all([streams.flush(), standing.books.save(tx), storeProposalTexts(tx, sitting.texts)]);
    return results;
  }

  private answer(request: DecisionRequest): SubmissionResult {
    const { idempotency, stream, traceparent } = request;
    const earlier = this.precedents.withSameKey(request);
    if (earlier) {
      const same = earlier.decision.event.data.idempotency.bodyHash === idempotency?.bodyHash;
      return same ? { payment: paymentView(earlier), replayed: true } : { problem: KEY_REUSED };
    }
    const judged = this.judge(request);
    const place = { stream, traceparent, time: new Date(judged.nowMs) };
    if (!idempotency)
      return {
        check: checkView(this.streams.add<'outlay.check.recorded.v1'>({ ...checkFact(judged), ...place })),
      };
    const decision = this.streams.add<DecisionType>({
      ...decisionFact(judged, idempotency, this.settings),
      ...place,
    });
    return { payment: paymentView(this.book(judged, decision)), replayed: false };
  }

  private judge(request: DecisionRequest): Judged {
    const { nowMs, frozen } = this.standing;
    const links = request.entry ? this.standing.links(request.entry) : [];
    const invoiceHeldBy = this.precedents.invoiceHolder(request);
    return {
      request,
      links,
      nowMs,
      judgement: judge(links, request.proposal, { nowMs, frozen, invoiceHeldBy }),
    };
  }

  private book({ request, links: [root] }: Judged, decision: DecidedPayment['decision']): DecidedPayment {
    const { books } = this.standing;
    const { stream, text } = request;
    const before = root && books.account(stream);
    const payment = { row: books.apply(decision.event), decision };
    this.precedents.add(payment);
    if (text) this.texts.push({ paymentId: payment.row.id, ...text });
    const warning = root && before && nearlyUsedFact(root, before, books.account(stream));
    if (warning) this.streams.add({ ...warning, stream, causedBy: decision.event.id });
    return payment;
  }
}
