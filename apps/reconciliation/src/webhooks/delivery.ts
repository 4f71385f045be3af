import { z } from 'zod';
import type { EventData, Observation, TransactionState } from '#contracts';
import {
  CaptureReply,
  isPayPalId,
  lenient,
  MoneyReply,
  OptionalText,
  parseJson,
  PayoutItemReply,
  RefundReply,
  ReplyText,
  TimeReply,
  type Movement,
} from '#paypal-client';
import { paymentIdIn } from '../store/book-rows.js';

export type Delivery = Omit<EventData<'webhook.received'>, 'bodyHash' | 'transmissionHash'>;

interface Reading {
  readonly references: readonly (string | undefined)[];
  readonly sighting?: Observation | undefined;
}

const Id = z.string().refine(isPayPalId);
const Envelope = z.object({
  id: Id,
  event_type: ReplyText,
  create_time: lenient(TimeReply),
  resource: z.unknown().optional(),
});

const Dispute = z.object({
  dispute_id: Id,
  create_time: lenient(TimeReply),
  dispute_amount: MoneyReply,
  disputed_transactions: z.array(
    z.object({
      seller_transaction_id: lenient(Id),
      buyer_transaction_id: lenient(Id),
      invoice_number: OptionalText,
    }),
  ),
});

/** The older API's refund. */
const SaleRefund = z.object({
  id: Id,
  sale_id: lenient(Id),
  create_time: lenient(TimeReply),
  amount: z
    .object({ total: z.unknown(), currency: z.unknown() })
    .transform(({ total, currency }): unknown => ({ value: total, currency_code: currency }))
    .pipe(MoneyReply),
});

const STATES = { pending: 'pending', paid: 'done', failed: 'failed', returned: 'reversed' } as const;
const negative = (amount: string): string => `-${amount.replace('-', '')}`;

function stateOf({ state, status, ids }: Movement): TransactionState {
  return ids.payoutItemId !== undefined && /^(REFUNDED|REVERSED)/.test(status) ? 'reversed' : STATES[state];
}

function readMovement(
  movement: Movement | undefined,
  kind: Observation['kind'],
  at: string,
): Reading | undefined {
  if (!movement) return undefined;
  const { ids, money, refundedCaptureId: relatedId } = movement;
  const references = [...Object.values(ids as Record<string, string | undefined>), relatedId];
  const paidItemId = movement.state === 'paid' ? ids.payoutItemId : undefined;
  const transactionId = ids.transactionId ?? ids.refundId ?? ids.captureId ?? paidItemId;
  if (!money || transactionId === undefined) return { references };
  const sighting = {
    transactionId,
    kind,
    state: stateOf(movement),
    at: movement.at ?? at,
    amount: kind === 'capture' ? money.amount : negative(money.amount),
    currency: money.currency,
    accounts: [...movement.payee],
    paymentId: paymentIdIn(...movement.references),
    relatedId,
  };
  return { references, sighting };
}

function readDispute(resource: unknown, at: string): Reading | undefined {
  const dispute = Dispute.safeParse(resource).data;
  const [disputed] = dispute?.disputed_transactions ?? [];
  if (!dispute || !disputed) return undefined;
  const { dispute_id: transactionId, dispute_amount: money } = dispute;
  const { seller_transaction_id: relatedId, buyer_transaction_id: buyerId } = disputed;
  const links = { relatedId: relatedId ?? buyerId, paymentId: paymentIdIn(disputed.invoice_number) };
  return {
    references: [transactionId, relatedId, buyerId],
    sighting: {
      transactionId,
      kind: 'dispute',
      state: 'done',
      at: dispute.create_time ?? at,
      ...money,
      accounts: [],
      ...links,
    },
  };
}

function readSaleRefund(resource: unknown, kind: Observation['kind'], at: string): Reading | undefined {
  const refund = SaleRefund.safeParse(resource).data;
  if (!refund) return undefined;
  const { id: transactionId, sale_id: relatedId, amount: money } = refund;
  const signed = { ...money, amount: negative(money.amount) };
  return {
    references: [transactionId, relatedId],
    sighting: {
      transactionId,
      kind,
      state: 'done',
      at: refund.create_time ?? at,
      ...signed,
      accounts: [],
      relatedId,
    },
  };
}

function readResource(type: string, resource: unknown, at: string): Reading | undefined {
  const undoing = type.endsWith('.REVERSED') ? 'reversal' : 'payment';
  if (type.startsWith('PAYMENT.PAYOUTS-ITEM.'))
    return readMovement(PayoutItemReply.safeParse(resource).data, 'payment', at);
  if (/^PAYMENT\.(CAPTURE\.(REFUNDED|REVERSED)$|REFUND\.)/.test(type))
    return readMovement(RefundReply.safeParse(resource).data, undoing, at);
  if (type.startsWith('PAYMENT.CAPTURE.'))
    return readMovement(CaptureReply.safeParse(resource).data, 'capture', at);
  if (/^PAYMENT\.SALE\.(REFUNDED|REVERSED)$/.test(type)) return readSaleRefund(resource, undoing, at);
  return type.startsWith('CUSTOMER.DISPUTE.') ? readDispute(resource, at) : undefined;
}

/** What a delivery says, without its free text. An event of an unknown type or shape is kept, with no sighting. */
export function readDelivery(body: Buffer, receivedAt: string): Delivery | undefined {
  const event = Envelope.safeParse(parseJson(body.toString())).data;
  if (!event) return undefined;
  const reading = readResource(event.event_type, event.resource, event.create_time ?? receivedAt);
  const references = [...new Set(reading?.references)].filter((id) => id !== undefined);
  return { eventId: event.id, eventType: event.event_type, references, sighting: reading?.sighting };
}
