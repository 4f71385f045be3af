import { Injectable } from '@nestjs/common';
import { isFreed, type Caller, type Capture, type Payment } from '#contracts';
import { formatAmount, isSameAmount, toCents } from '#money';
import { Problem } from '#service';
import { CapturesService } from '../payments/captures.service.js';
import { ProposalsService } from '../payments/proposals.service.js';
import { firstOf } from './advice.js';
import { attemptUnder } from './attempts.js';
import { refusal, requestIdReused, type PayPalReply } from './errors.js';
import { FrontService, type Spender } from './front.service.js';
import type { RefundOrder } from './requests.js';
import { refundOf } from './resources.js';

/** PayPal answers a refund with its outcome, and the SDKs wait a minute at most. */
const WAIT_SECONDS = 10;
/** As ISO 4217 has it. No mandate can be in it. */
const NO_CURRENCY = 'XXX';
const NOT_ALLOWED = 'REFUND_NOT_ALLOWED';

/** Where there is nothing to refund, what is proposed is sure to be denied, so that the refusal is on the record. */
interface Sum {
  readonly amount: string;
  readonly currency: string;
  /** What the client is told in place of that denial. */
  readonly instead?: readonly [issue: string, message: string];
}

const noAmount = (cause: string, currency = NO_CURRENCY): Sum => ({
  amount: '0',
  currency,
  instead: [NOT_ALLOWED, `Not paid: ${cause}`],
});

function leftOf({ amount, currency, status, refunded, refunds }: Capture): Sum {
  const counted = refunds.filter((refund) => !isFreed(refund.status));
  const [last] = counted;
  if (amount === null || currency === null || (status === 'PARTIALLY_REFUNDED' && !last))
    return noAmount(
      'Outlay cannot tell how much of this capture is left. State the amount.',
      currency ?? undefined,
    );
  const cents = status === 'REFUNDED' ? 0n : toCents(amount) - toCents(refunded ?? '0');
  if (cents > 0n) return { amount: formatAmount(cents, currency), currency };
  const first = last ? `${firstOf(last)} ` : '';
  const message = `${first}Nothing is left of this capture, so this request paid nothing. Do not send it again.`;
  return { amount: '0', currency, instead: ['CAPTURE_FULLY_REFUNDED', message] };
}

const isSameRefund = ({ captureId, money, invoice, metadata }: RefundOrder, earlier: Payment): boolean =>
  captureId === earlier.captureId &&
  invoice === earlier.invoice &&
  metadata?.refund === earlier.metadata?.refund &&
  (!money || (money.currency === earlier.currency && isSameAmount(money.amount, earlier.amount)));

@Injectable()
export class RefundsService {
  constructor(
    private readonly front: FrontService,
    private readonly proposals: ProposalsService,
    private readonly captures: CapturesService,
  ) {}

  async create(order: RefundOrder, spender: Spender): Promise<PayPalReply> {
    const { captureId, invoice, metadata, note } = order;
    const { caller, requestId, base } = spender;
    const { instead, ...money }: Sum = order.money ?? (await this.allThatIsLeft(captureId, caller));
    const result = await attemptUnder(requestId && `refund request ${requestId}`, (key) =>
      this.front.propose(spender, { ...money, captureId, invoice, metadata }, { note }, key),
    );
    if ('made' in result && instead) return refusal(result.made, ...instead);
    const decided =
      'made' in result ? result.made : await this.front.read(result.earlier.id, 'refund', caller);
    if ('earlier' in result && !isSameRefund(order, decided))
      return requestIdReused(decided, 'refund', NOT_ALLOWED);
    const payment = await this.proposals.awaitOutcome(decided, caller, WAIT_SECONDS);
    if (payment.status === 'denied' || isFreed(payment.status))
      return refusal(payment, payment.reason === 'duplicate' ? 'DUPLICATE_INVOICE_ID' : NOT_ALLOWED);
    return { status: 201, body: refundOf(payment, base) };
  }

  private async allThatIsLeft(captureId: string, caller: Caller): Promise<Sum> {
    try {
      return leftOf(await this.captures.read(captureId, caller));
    } catch (error) {
      if (!(error instanceof Problem && error.status === 404)) throw error;
      // More than zero, so that the rule which is named is the one that forbids this capture.
      return { ...noAmount(`Outlay refused it. Do not retry; tell a person. ${error.message}`), amount: '1' };
    }
  }
}
