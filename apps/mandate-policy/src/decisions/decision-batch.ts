import type { SubmissionResult } from '#contracts';
import type { EventStore, LockedStreams, Transaction } from '#eventing';
import { feeAllowanceOf, judge, type Mark, type RuleContext } from '#spending';
import { Problem, type StorageQuotaWorker } from '#service';
import type { DecisionType } from '../budgets/payment-row.js';
import { nearlyUsedEvent } from '../budgets/nearly-used.js';
import type { InForceService } from '../mandates/in-force.service.js';
import type { MandateRecord } from '../mandates/mandate.repository.js';
import { RuleInputs, type Subject } from '../mandates/rule-inputs.js';
import { respectFreeze, type MandateState } from '../mandates/mandate-state.js';
import { checkView, paymentView, type DecidedPayment } from '../payments/payment-view.js';
import { storeProposalTexts, type StoredText } from '../payments/proposal-texts.js';
import { guardKeys, keyWasRevoked } from '../revoked-keys/revoked-keys.js';
import type { PolicySettings } from '../settings.js';
import { Ap2Inputs } from './ap2-inputs.js';
import { checkEvent, decisionEvent, type Judged } from './decision-events.js';
import { readPriorPayments } from './prior-payments.js';
import type { DecisionRequest } from './request.js';

export interface BatchServices {
  readonly eventStore: EventStore;
  readonly inForce: InForceService;
  readonly settings: PolicySettings;
  readonly quota: StorageQuotaWorker;
}

const hasMandate = (request: DecisionRequest): request is DecisionRequest & Subject =>
  request.mandate !== undefined;
const withMandate = (request: DecisionRequest, mandate: MandateRecord): DecisionRequest =>
  mandate === request.mandate ? request : { ...request, mandate };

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
  private readonly texts: StoredText[] = [];
  private hasReserved = false;

  private constructor(
    private readonly streams: LockedStreams,
    private readonly state: MandateState,
    private readonly inputs: RuleInputs,
    private readonly ap2: Ap2Inputs,
    private readonly priorPayments: Map<string, DecidedPayment>,
    private readonly settings: PolicySettings,
    private readonly quota: StorageQuotaWorker,
  ) {}

  static async decideAll(
    tx: Transaction,
    { eventStore, inForce, settings, quota }: BatchServices,
    asked: readonly DecisionRequest[],
  ): Promise<SubmissionResult[]> {
    const streamIds = asked.map(({ stream }) => stream);
    const records = asked.flatMap(({ mandate }) => mandate ?? []);
    // One round trip. Postgres runs them in this order, so nothing is read before the locks are held.
    const guarding = guardKeys(
      tx,
      asked.map(({ caller }) => caller.id),
    );
    const locking = eventStore.lock(tx, streamIds);
    const reading = inForce.read(tx, records);
    const [revokedKeys, streams, { state, of }, priorPayments, ap2] = await Promise.all([
      guarding,
      locking,
      reading,
      readPriorPayments(tx, asked),
      Ap2Inputs.read(tx, asked, settings.deployment),
    ]);
    const requests = asked.map((request) =>
      request.mandate ? withMandate(request, of(request.mandate)) : request,
    );
    const inputs = await RuleInputs.read(tx, state, requests.filter(hasMandate), { guardsRecipients: true });
    const batch = new DecisionBatch(streams, state, inputs, ap2, priorPayments, settings, quota);
    const results = requests.map((request) =>
      revokedKeys.has(request.caller.id) ? { problem: keyWasRevoked().toBody() } : batch.answer(request),
    );
    await Promise.all([
      streams.flush(),
      state.budgets.save(tx),
      storeProposalTexts(tx, batch.texts),
      batch.hasReserved && respectFreeze(tx),
      tx.commit(),
    ]);
    return results;
  }

  private answer(request: DecisionRequest): SubmissionResult {
    const { caller, idempotency, stream, traceparent } = request;
    const earlier = idempotency && this.priorPayments.get(idempotency.keyHash);
    if (earlier) {
      const { bodyHash } = earlier.decision.event.data.idempotency;
      const same = bodyHash === idempotency?.bodyHash || bodyHash === request.hashAsSent;
      return same ? { payment: paymentView(earlier), replayed: true } : keyReused(earlier);
    }
    if (request.refusal) return { problem: request.refusal };
    const judged = this.judge(request);
    // A hold counts too: its agent can withdraw it and ask again, without end.
    const paysNothing = !idempotency || judged.judgement.verdict !== 'ALLOW';
    const slowed = paysNothing && this.quota.refusalOf(caller.name);
    if (slowed) return { problem: slowed.toBody() };
    const place = { stream, traceparent, time: new Date(judged.context.nowMs) };
    if (!idempotency) {
      const check = this.streams.add<'check.recorded'>({ ...checkEvent(judged), ...place });
      this.quota.charge(caller.name, Buffer.byteLength(check.message));
      return { check: checkView(check) };
    }
    const decision = this.streams.add<DecisionType>({
      ...decisionEvent(judged, idempotency, this.settings),
      ...place,
    });
    return { payment: paymentView(this.book(judged, decision)), replayed: false };
  }

  private judge(request: DecisionRequest): Judged {
    const { nowMs, frozen } = this.state;
    const links = hasMandate(request) ? this.inputs.links(request) : [];
    const known: RuleContext = hasMandate(request) ? this.inputs.context(request) : { nowMs, frozen };
    const { payee } = hasMandate(request) ? this.inputs.aim(request) : {};
    const { amount } = request.facts;
    const currency = links[0]?.terms.currency ?? '';
    const context = {
      ...known,
      feeAllowance: payee && feeAllowanceOf({ rail: payee.rail, amount, currency }, this.settings),
      ap2: this.ap2.judge(request, links, nowMs),
    };
    return { request, links, context, judgement: judge(links, request.proposal, context) };
  }

  private book({ request, links: [root] }: Judged, decision: DecidedPayment['decision']): DecidedPayment {
    const { budgets } = this.state;
    const { stream } = request;
    const before = root && budgets.budget(stream);
    const payment = { row: budgets.apply(decision.event), decision };
    this.priorPayments.set(payment.row.idempotency_key, payment);
    this.ap2.openMandates.count(payment.row);
    const reserves = payment.row.verdict !== 'DENY' && hasMandate(request);
    if (reserves) this.inputs.add(request, payment.row);
    this.hasReserved ||= reserves;
    this.keepText(request, payment, reserves ? this.inputs.aim(request).bill?.evidenceMark : undefined);
    const warning = root && before && nearlyUsedEvent(root, before, budgets.budget(stream));
    if (warning) this.streams.add({ ...warning, stream, causedBy: decision.event.id });
    return payment;
  }

  /** Text that is not kept counts too, so that an agent which goes on sending it is slowed. Its hashes are in the decision. */
  private keepText(
    { caller: { name }, text }: DecisionRequest,
    { row, decision }: DecidedPayment,
    evidenceMark: Mark | undefined,
  ): void {
    const isRefusal = row.verdict === 'DENY';
    if (text && this.quota.keepsText(name, isRefusal))
      this.texts.push({ paymentId: row.id, evidenceMark, ...text });
    this.quota.charge(
      name,
      Buffer.byteLength(text?.content ?? '') +
        (row.verdict === 'ALLOW' ? 0 : Buffer.byteLength(decision.message)),
    );
  }
}
