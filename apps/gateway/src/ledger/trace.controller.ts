import { Controller, Param } from '@nestjs/common';
import {
  isEarlierStatus,
  Trace,
  type Caller,
  type LedgerTrace,
  type Payment,
  type PaymentText,
} from '#contracts';
import { isTextOf } from '#ledger-proofs';
import { CallerOf, Problem } from '#service';
import { EVERYONE, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

const NO_TEXT: PaymentText = { reasoning: null, evidence: [], salt: null, erased: false };

/** One answer for what is unknown and what is another agent's, so that neither can be told from the other. */
const notFound = (): Problem =>
  Problem.notFound("The ledger has no record with this reference. Give a payment's id or a PayPal id.");

@Controller()
export class TraceController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'GET',
    path: '/v1/trace/:reference',
    roles: EVERYONE,
    summary: "Trace a payment from its id or any of PayPal's",
    description: 'An agent can trace only its own payments.',
    replies: { 200: Trace },
  })
  async trace(@Param('reference') reference: string, @CallerOf() caller: Caller): Promise<Trace> {
    let trace = await this.fromLedger(reference.trim());
    const known = trace.paymentId === null ? undefined : await this.fromPolicy(trace.paymentId, caller);
    if (caller.role === 'agent' && !known) throw notFound();
    const [payment, text = NO_TEXT] = known ?? [];
    if (payment && isEarlierStatus(trace.status, payment.status))
      trace = await this.fromLedger(trace.reference, `?status=${payment.status}`);
    const { decision } = trace;
    const hadText = Boolean(decision?.reasoningHash ?? decision?.evidenceHash);
    const isAtHand = known !== undefined && !text.erased && (text.salt !== null || !hadText);
    return {
      ...trace,
      ...text,
      related: caller.role === 'agent' ? [] : trace.related,
      textVerified: decision && isAtHand ? isTextOf(decision, text) : null,
    };
  }

  private fromLedger(reference: string, query = ''): Promise<LedgerTrace> {
    const path = `/internal/trace/${encodeURIComponent(reference)}${query}`;
    return this.upstreams.call<LedgerTrace>('ledger', { method: 'GET', path }).catch((error: unknown) => {
      throw error instanceof Problem && error.status === 404 ? notFound() : error;
    });
  }

  /** People still get the ledger's part when mandate-policy is down. An agent's scope is known only there. */
  private async fromPolicy(paymentId: string, caller: Caller): Promise<[Payment, PaymentText] | undefined> {
    const get = <Result>(path: string): Promise<Result> =>
      this.upstreams.call<Result>('mandate-policy', { method: 'GET', path, caller });
    const id = encodeURIComponent(paymentId);
    try {
      return await Promise.all([
        get<Payment>(`/v1/payments/${id}`),
        get<PaymentText>(`/internal/payments/${id}/text`),
      ]);
    } catch (error) {
      if (error instanceof Problem && (error.status === 404 || caller.role !== 'agent')) return undefined;
      throw error;
    }
  }
}
