import { z } from 'zod';
import type { Money, PayPalIds } from '#contracts';
import { DECIMAL_PATTERN } from '#money';
import { idInLink, lenient, Links, OptionalText, ReplyText } from './replies.js';
import { isPayPalId } from './requests.js';

/** What a resource says of the payment that it belongs to. Whatever PayPal left out is absent. */
export interface Particulars {
  readonly ids: PayPalIds;
  readonly references: readonly string[];
  readonly money?: Money;
  /** The receiver, by each name given: e-mail address, account id. */
  readonly payee: readonly string[];
}

/** A payout item, a capture or a refund: the only resources whose status says what became of the money. */
export interface Movement extends Particulars {
  readonly state: 'pending' | 'paid' | 'failed' | 'returned';
  /** PayPal's status, with its reason if it gave one. */
  readonly status: string;
  readonly fee?: Money;
  readonly refundedCaptureId?: string;
  readonly at?: string;
}

export interface PayoutBatch {
  readonly id: string;
  readonly status?: string;
  /** Those of one page. */
  readonly items: readonly Movement[];
  readonly pages?: number;
  /** Of all its items, without fees. */
  readonly total?: Money;
  readonly itemCount?: number;
}

export interface Order extends Particulars {
  readonly id: string;
  readonly status: string;
  readonly approvalUrl?: string;
  readonly captures: readonly Movement[];
}

/** A later refund or reversal does not undo that the money moved. A status not listed here decides nothing. */
const STATES = new Map<string, Movement['state']>([
  ...['SUCCESS', 'COMPLETED', 'PARTIALLY_REFUNDED', 'REFUNDED', 'REVERSED'].map(
    (status) => [status, 'paid'] as const,
  ),
  ...['FAILED', 'BLOCKED', 'DENIED', 'DECLINED', 'CANCELLED', 'CANCELED'].map(
    (status) => [status, 'failed'] as const,
  ),
  ['RETURNED', 'returned'],
]);

function standing(status = 'PENDING', reason?: string): Pick<Movement, 'state' | 'status'> {
  return { state: STATES.get(status) ?? 'pending', status: reason ? `${status} (${reason})` : status };
}

const present = (...texts: (string | undefined)[]): string[] => texts.filter((text) => text !== undefined);

const Id = z.string().refine(isPayPalId);
const Value = z
  .string()
  .transform((value) => value.replace(/^(-?)\./, '$10.'))
  .pipe(z.string().regex(DECIMAL_PATTERN));

export const MoneyReply: z.ZodType<Money> = z
  .object({ value: Value, currency_code: ReplyText })
  .transform(({ value, currency_code }) => ({ amount: value, currency: currency_code }));

const PayoutMoney = z
  .object({ value: Value, currency: ReplyText })
  .transform(({ value, currency }) => ({ amount: value, currency }));

/** As an instant in UTC. Reports write the offset without a colon, which `Date` also reads. */
export const TimeReply: z.ZodType<string> = z
  .string()
  .regex(/^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:?\d\d)$/i)
  .refine((text) => !Number.isNaN(Date.parse(text)))
  .transform((text) => new Date(text).toISOString());

const Payee = z
  .object({ email_address: OptionalText, merchant_id: OptionalText })
  .transform((payee) => present(payee.email_address, payee.merchant_id))
  .catch([]);

export const PayoutItemReply: z.ZodType<Movement> = z
  .object({
    payout_item_id: Id,
    payout_batch_id: lenient(Id),
    transaction_id: lenient(Id),
    transaction_status: OptionalText,
    payout_item_fee: lenient(PayoutMoney),
    payout_item: z.object({
      amount: lenient(PayoutMoney),
      receiver: OptionalText,
      sender_item_id: OptionalText,
    }),
    time_processed: lenient(TimeReply),
    errors: lenient(z.object({ name: OptionalText })),
  })
  .transform((item) => ({
    ...standing(item.transaction_status, item.errors?.name),
    ids: {
      payoutBatchId: item.payout_batch_id,
      payoutItemId: item.payout_item_id,
      transactionId: item.transaction_id,
    },
    references: present(item.payout_item.sender_item_id),
    money: item.payout_item.amount,
    payee: present(item.payout_item.receiver),
    fee: item.payout_item_fee,
    at: item.time_processed,
  }));

export const PayoutBatchReply: z.ZodType<PayoutBatch> = z
  .object({
    batch_header: z.object({ payout_batch_id: Id, batch_status: OptionalText, amount: lenient(PayoutMoney) }),
    items: z.array(PayoutItemReply).default([]),
    total_pages: lenient(z.int()),
    total_items: lenient(z.int()),
  })
  .transform(({ batch_header: header, items, total_pages: pages, total_items: itemCount }) => ({
    pages,
    itemCount,
    total: header.amount,
    id: header.payout_batch_id,
    status: header.batch_status,
    items,
  }));

const Breakdown = lenient(z.object({ paypal_fee: lenient(MoneyReply) }));
const PaymentReply = z.object({
  id: Id,
  status: OptionalText,
  status_details: lenient(z.object({ reason: OptionalText })),
  amount: lenient(MoneyReply),
  invoice_id: OptionalText,
  custom_id: OptionalText,
  payee: Payee,
  seller_receivable_breakdown: Breakdown,
  seller_payable_breakdown: Breakdown,
  create_time: lenient(TimeReply),
  update_time: lenient(TimeReply),
  links: Links,
});

function movementOf(payment: z.infer<typeof PaymentReply>, ids: PayPalIds): Movement {
  return {
    ...standing(payment.status, payment.status_details?.reason),
    ids,
    references: present(payment.invoice_id, payment.custom_id),
    money: payment.amount,
    payee: payment.payee,
    fee: (payment.seller_receivable_breakdown ?? payment.seller_payable_breakdown)?.paypal_fee,
    at: payment.update_time ?? payment.create_time,
  };
}

export const CaptureReply: z.ZodType<Movement> = PaymentReply.transform((capture) =>
  movementOf(capture, { captureId: capture.id }),
);

/** A capture that the account received, as someone who may refund it needs it. */
export type Sale = z.infer<typeof SaleReply>;

export const SaleReply = PaymentReply.extend({
  supplementary_data: lenient(z.object({ related_ids: z.object({ order_id: lenient(Id) }) })),
}).transform(({ status, amount, create_time: at, supplementary_data: data, links }) => ({
  status,
  money: amount,
  at,
  orderId: data?.related_ids.order_id ?? idInLink(links.find(({ rel }) => rel === 'up')?.href, 'orders'),
}));

export type Payer = Partial<Record<'name' | 'email' | 'id', string | undefined>>;

export const PayerReply: z.ZodType<Payer | undefined> = z
  .object({
    payer: lenient(
      z.object({
        email_address: OptionalText,
        payer_id: OptionalText,
        name: lenient(z.object({ given_name: OptionalText, surname: OptionalText })),
      }),
    ),
  })
  .transform(
    ({ payer }) =>
      payer && {
        name: present(payer.name?.given_name, payer.name?.surname).join(' ') || undefined,
        email: payer.email_address,
        id: payer.payer_id,
      },
  );

export const RefundReply: z.ZodType<Movement> = PaymentReply.transform((refund) => ({
  ...movementOf(refund, { refundId: refund.id }),
  refundedCaptureId: idInLink(refund.links.find(({ rel }) => rel === 'up')?.href, 'captures'),
}));

const PurchaseUnit = z.object({
  reference_id: OptionalText,
  custom_id: OptionalText,
  invoice_id: OptionalText,
  amount: lenient(MoneyReply),
  payee: Payee,
  payments: z.object({ captures: z.array(CaptureReply).default([]) }).optional(),
});

export const OrderReply: z.ZodType<Order> = z
  .object({
    id: Id,
    status: ReplyText.default('CREATED'),
    purchase_units: z.array(PurchaseUnit).default([]),
    links: Links,
  })
  .transform(({ id, status, purchase_units: units, links }) => {
    const [unit] = units;
    const references = present(unit?.invoice_id, unit?.custom_id, unit?.reference_id);
    const payee = unit?.payee ?? [];
    // A capture inside an order may leave out what the purchase unit says.
    const captures = units
      .flatMap(({ payments }) => payments?.captures ?? [])
      .map((capture) => ({
        ...capture,
        ids: { orderId: id, ...capture.ids },
        references: capture.references.length > 0 ? capture.references : references,
        payee: capture.payee.length > 0 ? capture.payee : payee,
      }));
    const href = links.find(({ rel }) => rel === 'payer-action' || rel === 'approve')?.href;
    const approvalUrl = /^https?:\/\/[!-~]{1,2000}$/.test(href ?? '') ? href : undefined;
    return {
      id,
      status,
      ids: { orderId: id },
      references,
      money: unit?.amount,
      payee,
      approvalUrl,
      captures,
    };
  });
