import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { CallError } from '#api';
import type { Evidence, LIMITS, Payment, Proposal } from '#contracts';
import type { OutlayClient, WaitOptions } from './client.js';
import { OutlayError } from './connection.js';
import type { PayArguments } from './pay-tool.js';

export interface AgentRunOptions extends Pick<Proposal, 'mandateId' | 'audience' | 'intent'> {
  /** Names the job, such as a ticket. It must be the same after a restart or a retry, and another for another job. */
  readonly id: string;
  /** The `evidence` that was saved before a restart. */
  readonly evidence?: readonly Evidence[];
}

/** What to give the model. If its arguments were `invalid`, nothing was decided. */
export type PayAnswer = { readonly statusMessage: string } & (
  Pick<Payment, 'status' | 'id' | 'duplicateOf' | 'approvalUrl'> | { readonly status: 'invalid' }
);

const EVIDENCE_ITEMS: typeof LIMITS.evidenceItems = 32;
const NAME_CHARS: typeof LIMITS.nameChars = 200;
const EVIDENCE_BYTES = 256 * 1024;
const SOURCE_CHARS = 2_000;
const MOST_DENIALS = 20;
const OUTAGE_PAUSE_MS = 1_000;

/** Whole characters only. */
const startOf = (text: string, bytes: number): string =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);

/** The gateway refuses a NUL, and JSON spells each control character in six bytes. */
const readable = (text: string): string => text.replace(/[^\P{Cc}\t\n\r]/gu, ' ').toWellFormed();

const bytesIn = (evidence: readonly Evidence[]): number =>
  evidence.reduce((bytes, { text }) => bytes + Buffer.byteLength(text), 0);

/** "6.4" and "6.40" are one amount. */
const withoutTrailingZeros = (amount: string): string =>
  String(amount)
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '');

/**
 * One job of an agent, in any framework. The model says what to pay. The idempotency key and the evidence are never its
 * to choose.
 */
export class AgentRun {
  private recorded: readonly Evidence[];

  constructor(
    private readonly outlay: OutlayClient,
    private readonly options: AgentRunOptions,
  ) {
    if (!options.id?.trim() || options.id.length > NAME_CHARS)
      throw new TypeError(`A run needs an id of 1 to ${NAME_CHARS} characters that names its job.`);
    this.recorded = options.evidence ?? [];
  }

  /** The newest of what was recorded, as much as one proposal may carry. Save it with the framework's state. */
  get evidence(): readonly Evidence[] {
    return this.recorded;
  }

  /** Call it in each tool that reads, and give the model what it returns: the text, cut to what evidence may hold. */
  record(source: string, text: string): string {
    const item = {
      source: readable(source.slice(0, SOURCE_CHARS)),
      text: readable(startOf(text, EVIDENCE_BYTES)),
    };
    const others = this.recorded.filter((each) => each.source !== item.source || each.text !== item.text);
    const kept = [...others, item].slice(-EVIDENCE_ITEMS);
    while (bytesIn(kept) > EVIDENCE_BYTES) kept.shift();
    this.recorded = kept;
    return item.text;
  }

  /** Safe to call again for the same tool call, as frameworks do when they resume. It waits for PayPal, and for no person. */
  async pay(args: PayArguments, toolCallId: string, wait: WaitOptions = {}): Promise<PayAnswer> {
    const toolCall = toolCallId.slice(0, NAME_CHARS);
    let payment: Payment;
    try {
      payment = await this.propose(args, toolCall, { waitSeconds: 30, ...wait });
    } catch (error) {
      const isInvalid = error instanceof OutlayError && [400, 413].includes(error.problem?.status ?? 0);
      if (!isInvalid) throw error;
      return { statusMessage: `Nothing was paid. ${error.message}`, status: 'invalid' };
    }
    const { id, status, statusMessage = payment.message, duplicateOf, approvalUrl, metadata } = payment;
    const note =
      metadata?.toolCall === toolCall || status === 'denied'
        ? ''
        : `This job has proposed the same payment before, as ${id}, so no second one was made. `;
    return { statusMessage: note + statusMessage, status, id, duplicateOf, approvalUrl };
  }

  /** Resolves once a person has approved or rejected the payment, or its hold has expired. It outlasts an outage of the gateway. */
  async waitForReview(paymentId: string, { signal }: Pick<WaitOptions, 'signal'> = {}): Promise<void> {
    for (;;) {
      try {
        if ((await this.outlay.waitForOutcome(paymentId, { waitSeconds: 5, signal })).status !== 'held')
          return;
      } catch (error) {
        const wasSent = error instanceof OutlayError && !(error.cause instanceof CallError);
        const status = wasSent ? (error.problem?.status ?? 503) : 0;
        if (status < 500 && status !== 429) throw error;
        await sleep(OUTAGE_PAUSE_MS, undefined, { signal });
      }
    }
  }

  /**
   * A retried job has new call ids and new words, so the key is made of the run and of what the call pays. The call's id
   * is in the body: the same call gets its answer again, and another call is told which payment has the key.
   */
  private async propose(args: PayArguments, toolCall: string, wait: WaitOptions): Promise<Payment> {
    const { id: run, mandateId, audience, intent } = this.options;
    const { amount, currency, payee, reasoning } = args;
    const [invoice, repeats] = [args.invoice || undefined, args.repeats || undefined];
    const proposal = {
      ...{ mandateId, audience, intent, amount, currency, payee, invoice, repeats, reasoning },
      evidence: [...this.recorded],
      metadata: { run, toolCall, mandate: mandateId },
    };
    const facts = [run, withoutTrailingZeros(amount), currency, payee, invoice, repeats];
    const digest = createHash('sha256').update(JSON.stringify(facts)).digest('hex');
    for (let denials = 0; ; denials++) {
      try {
        return await this.outlay.pay(proposal, { ...wait, idempotencyKey: `${digest}-${denials}` });
      } catch (error) {
        const earlierId = error instanceof OutlayError ? error.problem?.paymentId : undefined;
        if (earlierId === undefined) throw error;
        const earlier = await this.outlay.payment(earlierId);
        const purposeThen = [
          earlier.metadata?.mandate,
          earlier.audience ?? undefined,
          earlier.intent ?? undefined,
        ];
        // A key that held these would pay again once an amendment has given the mandate another id.
        if (earlier.status !== 'denied' && !isDeepStrictEqual(purposeThen, [mandateId, audience, intent]))
          throw new Error(
            `The job ${run} has proposed this payment under another mandate, audience or intent, as ${earlierId}. If this is another job, give it another id.`,
            { cause: error },
          );
        // A denial moved no money, and its cause may be gone, so a new call is judged anew under the next key.
        if (earlier.status !== 'denied' || denials === MOST_DENIALS) return earlier;
      }
    }
  }
}
