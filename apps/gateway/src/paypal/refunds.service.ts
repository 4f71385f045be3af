import { Injectable } from '@nestjs/common';
import { isFreed, type Caller, type Capture, type Payment } from '#contracts';
import { formatAmount, isSameAmount, toCents } from '#money';
import { Problem } from '#service';
import { CapturesService } from '../payments/captures.service.js';
import { ProposalsService } from '../payments/proposals.service.js';
import { attemptUnder } from './attempts.js';
import { refusal, requestIdReused, type PayPalReply } from './errors.js';
import { FrontService, type Spender } from './front.service.js';
import type { RefundOrder } from './requests.js';
import { refundOf } from './resources.js';

/** PayPal answers a refund with its outcome, and the SDKs wait a minute at most. */
const WAIT_SECONDS = 10;
const NOT_ALLOWED = 'REFUND_NOT_ALLOWED';

/** Where no amount can be found, zero is proposed, so that the refusal is on the record. `instead` then explains it. */
interface Sum {
  readonly amount: string;
  readonly currency: string;
  readonly instead?: readonly [issue: string, message: string];
}

/** XXX is ISO 4217's code for no currency. */
const noAmount = (cause: string, currency = 'XXX'): Sum => ({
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
  const first = last ? `A refund was already made, as ${last.id}, and is ${last.status}. ` : '';
  const message = `${first}Nothing is left of this capture, so this request paid nothing. Do not send it again.`;
  return { amount: '0', currency, instead: ['CAPTURE_FULLY_REFUNDED', message] };
}

const isSameRefund = ({ captureId, money }: RefundOrder, earlier: Payment): boolean =>
  captureId === earlier.captureId &&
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
      return noAmount(`Outlay refused it. Do not retry; tell a person. ${error.message}`);
    }
  }
}
