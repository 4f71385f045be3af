import { Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { API } from '#api';
import {
  BUDGET_USE,
  INTERNAL_ROUTES,
  isEarlierStatus,
  ROUTES,
  type Caller,
  type LedgerTrace,
  type Payment,
  type PaymentStatus,
  type PaymentText,
  type QueryOf,
  type Trace,
} from '#contracts';
import { bundleOf, isTextOf } from '#ledger-proofs';
import { CallerOf, onProblem, Problem, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { forAgent } from './own-records.js';

const { matchedPayments, trace: ledgerTrace } = INTERNAL_ROUTES;
const NO_TEXT: PaymentText = { reasoning: null, evidence: [], salt: null, erased: false };

/** One answer for what is unknown and what is another agent's, so that neither can be told from the other. */
const notFound = (): Problem =>
  Problem.notFound(
    "The ledger has no record with this reference. Give a payment's or a run's id, a PayPal id, or an invoice number.",
  );

@Controller()
export class TraceController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.trace.trace)
  async trace(@Param('reference') reference: string, @CallerOf() caller: Caller): Promise<Trace> {
    const given = reference.trim();
    let trace = await this.find(given, caller);
    const known = trace.paymentId === null ? undefined : await this.fromPolicy(trace.paymentId, caller);
    if (caller.role === 'agent' && !known && !(await this.isOwnRun(trace, caller))) throw notFound();
    const [payment, text = NO_TEXT] = known ?? [];
    if (payment && isEarlierStatus(trace.status, payment.status))
      trace = {
        ...(await this.fromLedger(trace.reference, payment.status)),
        related: trace.related,
      };
    const { decision } = trace;
    const hadText = Boolean(decision?.reasoningHash ?? decision?.evidenceHash ?? decision?.ap2);
    const isAtHand = known !== undefined && !text.erased && (text.salt !== null || !hadText);
    return {
      ...(caller.role === 'agent' ? forAgent(trace) : trace),
      ...text,
      reference: given,
      similar: payment?.similar,
      retriedAs: payment?.retriedAs,
      related: caller.role === 'agent' ? [] : trace.related,
      textVerified: decision && isAtHand ? isTextOf(decision, text) : null,
      ...(known && !text.erased && !isAtHand && { textNotKept: true }),
    };
  }

  @Route(ROUTES.trace.bundle)
  async bundle(
    @Param('reference') reference: string,
    @Query() { documents }: QueryOf<typeof ROUTES.trace.bundle>,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const trace = await this.trace(reference, caller);
    const files = new Map<string, Buffer>();
    for (const { id, content } of documents === 'true' ? (trace.documents ?? []) : [])
      if (content)
        files.set(
          id,
          await this.upstreams.bytes('mandate-policy', { ...API.documents.file({ id }), caller }),
        );
    const bundle = bundleOf(trace, files);
    if (bundle === undefined)
      throw Problem.conflict('Not every record has its proof, so there is no bundle.');
    await reply.type('application/jsonl').send(bundle);
  }

  /** The ledger knows the ids that PayPal gave the executor, and reconciliation those that it matched besides. */
  private async find(reference: string, caller: Caller): Promise<LedgerTrace> {
    const direct = await this.fromLedger(reference).catch((error: unknown) => {
      if (error instanceof Problem && error.status === 404) return undefined;
      throw error;
    });
    // An id that a person gave may be another payment's.
    const isSure =
      direct?.paymentId === reference ||
      (direct?.paymentId && !direct.outcomes.some(({ resolution }) => resolution));
    const matched = isSure ? [] : await this.fromReconciliation(reference);
    const sharing =
      caller.role === 'agent' && direct?.paymentId && direct.related.length > 0
        ? [direct.paymentId, ...direct.related]
        : [];
    // One capture can be refunded by several agents, and one batch can hold the payouts of several.
    for (const paymentId of new Set([...matched, ...sharing]))
      if (caller.role !== 'agent' || (await this.fromPolicy(paymentId, caller)))
        return { ...(await this.fromLedger(paymentId)), related: matched.filter((id) => id !== paymentId) };
    if (direct) return direct;
    const [paymentId, ...related] = await this.withInvoice(reference, caller);
    if (paymentId === undefined) throw notFound();
    return { ...(await this.fromLedger(paymentId)), related };
  }

  /** Newest first, but those that hold the invoice before those that were refused or freed. */
  private async withInvoice(invoice: string, caller: Caller): Promise<string[]> {
    const asked = this.upstreams.askPolicy(API.payments.list({ query: { invoice } }), { caller });
    const items = await asked.then((page) => page.items, onProblem([]));
    const isEmpty = ({ status }: Payment): number => Number(BUDGET_USE[status] === 'none');
    return items.sort((a, b) => isEmpty(a) - isEmpty(b)).map(({ id }) => id);
  }

  /** The ledger's own answer stands when reconciliation is down. */
  private fromReconciliation(reference: string): Promise<string[]> {
    const call = { parameters: { reference } };
    const asked = this.upstreams.ask<{ paymentIds: string[] }>('reconciliation', matchedPayments, call);
    return asked.then(({ paymentIds }) => paymentIds, onProblem([]));
  }

  private fromLedger(reference: string, status?: PaymentStatus): Promise<LedgerTrace> {
    const call = { parameters: { reference }, query: { status } };
    return this.upstreams.ask<LedgerTrace>('ledger', ledgerTrace, call).catch((error: unknown) => {
      throw error instanceof Problem && error.status === 404 ? notFound() : error;
    });
  }

  private async isOwnRun({ paymentId, run }: LedgerTrace, caller: Caller): Promise<boolean> {
    if (paymentId !== null || !run) return false;
    try {
      await this.upstreams.askPolicy(API.runs.get({ id: run.id, query: { review: 'false' } }), { caller });
      return true;
    } catch (error) {
      if (error instanceof Problem && error.status === 404) return false;
      throw error;
    }
  }

  /** People still get the ledger's part when mandate-policy is down. An agent's scope is known only there. */
  private async fromPolicy(paymentId: string, caller: Caller): Promise<[Payment, PaymentText] | undefined> {
    try {
      return await Promise.all([
        this.upstreams.askPolicy(API.payments.get({ id: paymentId }), { caller }),
        this.upstreams.askPolicy(API.payments.text({ id: paymentId }), { caller }),
      ]);
    } catch (error) {
      if (error instanceof Problem && (error.status === 404 || caller.role !== 'agent')) return undefined;
      throw error;
    }
  }
}
