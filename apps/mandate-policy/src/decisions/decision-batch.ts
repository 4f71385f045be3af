import type { OpenStreams, Sql, Transaction } from '#eventing';
import {
  decide,
  evolve,
  nearlyUsedEvent,
  nearlyUsedLimits,
  type Bill,
  type DecisionType,
  type Mark,
  type Resolved,
  type Subject,
} from '#spending';
import type { SubmissionResult } from '#contracts';
import { Problem, type StorageQuotaWorker } from '#service';
import { newId } from '../ids.js';
import type { InForceService } from '../mandates/in-force.service.js';
import {
  checkView,
  paymentView,
  readDecidedPayments,
  type DecidedPayment,
} from '../payments/payment-view.js';
import { storeProposalTexts, type StoredText } from '../payments/proposal-texts.js';
import { guardKeys, keyWasRevoked } from '../revoked-keys/revoked-keys.js';
import type { PolicySettings } from '../settings.js';
import { respectFreeze } from '../locks.js';
import { takeDecisions } from '../state/save.js';
import type { StoredState } from '../state/stored-state.js';
import { checkEvent, decisionEvent, type JudgedRequest } from './decision-events.js';
import { OtherKeys } from './other-keys.js';
import { payAtErrors, type DecisionRequest } from './request.js';
import { assertRunFits } from './run-obstacle.js';

export interface BatchServices {
  readonly inForce: InForceService;
  readonly settings: PolicySettings;
  readonly quota: StorageQuotaWorker;
  /** The deployment's, for payments' ids. */
  readonly mark: string;
}

/** A decision that later ones must see, though the database may not show it yet. */
export interface Unsaved {
  readonly payment: DecidedPayment;
  /** Unless it was denied. */
  readonly bill: Bill | undefined;
}

/** A request that is judged again keeps the turn that the storage quota gave it. */
const admitted = new WeakSet<DecisionRequest>();

const hasMandate = (request: DecisionRequest): request is DecisionRequest & Subject =>
  request.mandate !== undefined;

/** The earlier payment may have moved money, so a new key is not the first thing to advise. */
function keyReused(earlier: DecidedPayment): SubmissionResult {
  const { id, amount, currency, status, statusMessage } = paymentView(earlier);
  const detail =
    `This Idempotency-Key was used with a different body, for payment ${id} of ${amount} ${currency}, which is ${status}. ${statusMessage} ` +
    'If this is that same payment, follow that id and send nothing more. A new key makes a second payment.';
  return {
    problem: {
      ...new Problem(422, 'idempotency-key-reused', detail).toBody(),
      paymentId: id,
      paymentStatus: status,
    },
  };
}

/** One transaction's worth of decisions: it reads once, decides in memory, and writes once. */
export class DecisionBatch {
  readonly results: SubmissionResult[] = [];
  readonly decided: Unsaved[] = [];
  private readonly priorPayments = new Map<string, DecidedPayment>();
  private readonly texts: StoredText[] = [];
  private readonly charged: [agent: string, bytes: number][] = [];
  private streams!: OpenStreams;
  private otherKeys!: OtherKeys;

  constructor(
    private readonly services: BatchServices,
    private readonly state: StoredState,
  ) {}

  /**
   * Reads and decides, and gives the step that commits. `open` locks the mandates' streams, or notes where they end, and then
   * the commit fails if one has grown. `claim` does the same for the versions of shared budgets, payees and accounts.
   */
  async decide(
    tx: Transaction,
    requests: readonly DecisionRequest[],
    open: (streamIds: string[]) => Promise<OpenStreams>,
    unsaved: readonly Unsaved[] = [],
  ): Promise<(claim?: (sql: Sql) => Promise<unknown>) => Promise<unknown>> {
    const { state } = this;
    const withMandates = requests.filter(hasMandate);
    // One round trip, in the order of the locks: it keeps the keys from being revoked, opens the streams, finds each mandate's
    // version in force with `state.readMandates`, and reads the payments that these idempotency keys have made already.
    const [revokedKeys, streams, { of }, prior, otherKeys] = await Promise.all([
      guardKeys(
        tx,
        requests.map(({ caller }) => caller.id),
      ),
      open(requests.map(({ stream }) => stream)),
      this.services.inForce.read(
        tx,
        withMandates.map(({ mandate }) => mandate),
        state,
      ),
      readDecidedPayments(
        tx,
        'idempotency_key',
        requests.flatMap(({ idempotency }) => idempotency?.keyHash ?? []),
      ),
      OtherKeys.read(tx, requests),
    ]);
    const subjects = await state.readSubjects(
      tx,
      withMandates.map(({ mandate, facts, evidenceDigest, documents, reader, run }) => ({
        mandate: of(mandate),
        facts,
        evidenceDigest,
        documents,
        reader,
        run,
      })),
      {
        guardsRecipients: true,
        ap2: requests.flatMap(({ ap2 }) => (ap2 && 'chain' in ap2 ? ap2.chain : [])),
      },
    );
    this.streams = streams;
    this.otherKeys = otherKeys;
    for (const each of unsaved) this.remember(each);
    for (const payment of prior) this.remember({ payment, bill: undefined });
    const subjectOf = new Map<DecisionRequest, Resolved | undefined>(
      withMandates.map((request, at) => [request, subjects[at]]),
    );
    for (const request of requests)
      this.results.push(
        revokedKeys.has(request.caller.id)
          ? { problem: keyWasRevoked().toBody() }
          : this.answer(request, subjectOf.get(request)),
      );
    const save = takeDecisions(state);
    // One round trip again. If `appendEvents`, the claim or a freeze objects, the COMMIT behind them commits nothing.
    return (claim) =>
      Promise.all([
        streams.flush(),
        claim?.(tx),
        save(tx),
        storeProposalTexts(tx, this.texts),
        this.decided.some(({ bill }) => bill) && respectFreeze(tx),
        tx.commit(),
      ]);
  }

  /** For a batch that did not commit, whose requests may be judged again. */
  refundQuota(): void {
    for (const [agent, bytes] of this.charged.splice(0)) this.services.quota.charge(agent, -bytes);
  }

  private answer(request: DecisionRequest, subject: Resolved | undefined): SubmissionResult {
    const { caller, idempotency, stream, traceparent } = request;
    const earlier = idempotency && this.priorPayments.get(idempotency.keyHash);
    if (earlier) {
      const { bodyHash } = earlier.decision.event.data.idempotency;
      const same = bodyHash === idempotency?.bodyHash || bodyHash === request.hashAsSent;
      return same ? { payment: paymentView(earlier), replayed: true } : keyReused(earlier);
    }
    const other = this.otherKeys.useBy(request);
    if (other) return { earlier: other };
    const {
      state,
      services: { settings, quota },
    } = this;
    const { proposal, ap2, run } = request;
    const errors = [
      ...request.errors,
      ...(run ? [] : payAtErrors(proposal.payAt, subject?.mandate, state.nowMs, request.isPaidWhenDue)),
    ];
    if (errors.length > 0) return { problem: Problem.invalid(errors).toBody() };
    const judged = {
      ...decide(state, { proposal, ap2, subject, documents: request.cited }, state.nowMs, settings),
      request: { ...request, mandate: subject?.mandate },
    };
    if (run) assertRunFits(judged, run);
    // A hold counts too: its agent can withdraw it and ask again, without end.
    const paysNothing = !idempotency || judged.judgement.verdict !== 'ALLOW';
    const slowed = paysNothing && !run && !admitted.has(request) && quota.refusalOf(caller.name);
    if (slowed) return { problem: slowed.toBody() };
    if (paysNothing) admitted.add(request);
    // Only with an event does the commit make sure that these sums are current.
    state.meters.keep(subject?.spans ?? []);
    const place = { stream, traceparent, time: new Date(judged.context.nowMs) };
    if (!idempotency) {
      const check = this.streams.add<'check.recorded'>({ ...checkEvent(judged), ...place });
      this.chargeQuota(caller.name, Buffer.byteLength(check.message));
      return { check: checkView(check) };
    }
    // `add` gives the event its stream's next position and signs it. `flush` hands all that were added to `appendEvents`.
    const decision = this.streams.add<DecisionType>({
      ...decisionEvent(judged, idempotency, settings, newId('pay', state.nowMs, this.services.mark)),
      ...place,
    });
    return { payment: paymentView(this.book(judged, decision, subject?.bill)), replayed: false };
  }

  private book(
    { request, links: [root] }: JudgedRequest,
    decision: DecidedPayment['decision'],
    proposed: Bill | undefined,
  ): DecidedPayment {
    const { state } = this;
    const { stream } = request;
    const before = root && state.budget(stream);
    const payment = { row: evolve(state, decision.event), decision };
    const bill = payment.row.verdict === 'DENY' ? undefined : proposed;
    this.decided.push({ payment, bill });
    this.remember({ payment, bill });
    this.keepText(request, payment, bill?.evidenceMark);
    const warning = root && before && nearlyUsedEvent(root, before, state.budget(stream));
    const { event } = decision;
    const ofLimits = event.type === 'payment.denied' ? [] : nearlyUsedLimits(event);
    for (const each of warning ? [warning, ...ofLimits] : ofLimits)
      this.streams.add({ ...each, stream, causedBy: event.id });
    return payment;
  }

  private remember({ payment, bill }: Unsaved): void {
    this.priorPayments.set(payment.row.idempotency_key, payment);
    this.otherKeys.add(payment.row);
    if (bill) this.state.bills.add(payment.row, bill);
  }

  private chargeQuota(agent: string, bytes: number): void {
    this.services.quota.charge(agent, bytes);
    this.charged.push([agent, bytes]);
  }

  /** Text that is not kept counts too, so that an agent which goes on sending it is slowed. Its hashes are in the decision. */
  private keepText(
    { caller: { name }, text }: DecisionRequest,
    { row, decision }: DecidedPayment,
    evidenceMark: Mark | undefined,
  ): void {
    const isRefusal = row.verdict === 'DENY';
    if (text && this.services.quota.keepsText(name, isRefusal))
      this.texts.push({ paymentId: row.id, evidenceMark, ...text });
    this.chargeQuota(
      name,
      Buffer.byteLength(text?.content ?? '') +
        (row.verdict === 'ALLOW' ? 0 : Buffer.byteLength(decision.message)),
    );
  }
}
