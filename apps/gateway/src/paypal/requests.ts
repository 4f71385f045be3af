import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Amount, LIMITS, parseWith, REQUEST_ID_KEY, type AddressedRun } from '#contracts';
import { parseJsonBody, Problem, valid } from '#service';

const REQUEST_ID_CHARS = 256;

export function requestIdIn({ headers }: FastifyRequest): string | undefined {
  const id = headers['paypal-request-id']?.toString() || undefined;
  if (id && id.length > REQUEST_ID_CHARS)
    throw Problem.invalidField('PayPal-Request-Id', `must be at most ${REQUEST_ID_CHARS} characters`);
  return id;
}

/** A model, or a form that was left blank, sends an empty text for what it leaves out. */
const text = (maxChars: number) =>
  z
    .string()
    .max(maxChars)
    .transform((value) => (value.trim() === '' ? undefined : value))
    .optional();

/** n8n sends numbers, and one of up to 15 digits prints as it was written. PayPal also takes ".50". */
const Value = z.preprocess(
  (value) =>
    typeof value === 'number' || typeof value === 'string' ? String(value).replace(/^\./, '0.') : value,
  Amount,
);
const Currency = z
  .string()
  .regex(/^[A-Za-z]{3}$/, 'must be a code of three letters, such as "EUR"')
  .toUpperCase();
const Id = (maxChars: number) =>
  z.preprocess((id) => (Number.isSafeInteger(id) ? String(id) : id), text(maxChars)).optional();

const PayoutItem = z.object({
  amount: z.object({ currency: Currency, value: Value }),
  receiver: z.string().trim().min(1).max(127),
  note: text(4_000),
  sender_item_id: Id(63),
  recipient_wallet: z
    .string()
    .regex(/^(paypal)?$/i, 'must be PAYPAL, since Outlay pays to no other wallet')
    .optional(),
});

/** What Outlay cannot pass on, such as the e-mail's subject, changes no payment and is left out. */
const PayoutRequest = z.object({
  sender_batch_header: z.object({ sender_batch_id: Id(256), note: text(1_000) }),
  items: z.array(PayoutItem).min(1),
});

export interface Batch extends Pick<AddressedRun, 'currency' | 'items'> {
  readonly senderBatchId: string | undefined;
}

/** PayPal's own names are kept in `metadata`, since later reads must give them back. */
export function readBatch(body: Buffer, requestId: string | undefined): Batch {
  const input = parseJsonBody(body) as { items?: unknown[] } | null;
  if (Array.isArray(input?.items) && input.items.length > LIMITS.paypalItems)
    throw Problem.invalidField(
      'items',
      `must be at most ${LIMITS.paypalItems}; divide them among several batches`,
    );
  const { sender_batch_header: header, items } = valid(parseWith(PayoutRequest, input));
  const currency = items[0]?.amount.currency ?? '';
  const other = items.findIndex(({ amount }) => amount.currency !== currency);
  if (other >= 0)
    throw Problem.invalidField(
      `items[${other}].amount.currency`,
      `must be ${currency}, as a batch has one currency`,
    );
  return {
    senderBatchId: header.sender_batch_id,
    currency,
    items: items.map(({ amount, receiver, note = header.note, sender_item_id }) => ({
      amount: amount.value,
      receiver,
      note,
      metadata: withoutAbsent({
        receiver,
        sender_batch_id: header.sender_batch_id,
        sender_item_id,
        [REQUEST_ID_KEY]: requestId,
      }),
    })),
  };
}

/** Strict, unlike PayPal: with a misspelt `amount`, all of the capture would be refunded. */
const RefundRequest = z.strictObject({
  capture_id: text(LIMITS.nameChars),
  amount: z.object({ currency_code: Currency, value: Value }).optional(),
  invoice_id: Id(127),
  custom_id: Id(127),
  note_to_payer: text(4_000),
});

export interface RefundOrder {
  readonly captureId: string;
  /** Absent for all that is left. */
  readonly money: { readonly amount: string; readonly currency: string } | undefined;
  readonly invoice: string | undefined;
  readonly metadata: Record<string, string> | undefined;
  readonly note: string | undefined;
}

export function readRefund(captureId: string, body: Buffer): RefundOrder {
  const { capture_id, amount, invoice_id, custom_id, note_to_payer } = valid(
    parseWith(RefundRequest, parseJsonBody(body)),
  );
  if (!/^[\w-]{1,64}$/.test(captureId)) throw Problem.notFound('This is not the id of a PayPal capture.');
  if ((capture_id ?? captureId) !== captureId)
    throw Problem.invalidField('capture_id', 'must be the one in the path');
  return {
    captureId,
    money: amount && { amount: amount.value, currency: amount.currency_code },
    invoice: invoice_id,
    // A retry is told from another refund by this too.
    metadata:
      custom_id === undefined && amount
        ? undefined
        : withoutAbsent({ custom_id, refund: amount ? undefined : 'all that is left' }),
    note: note_to_payer,
  };
}

const withoutAbsent = (fields: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined),
  );

const PAGE_ITEMS = 1_000;

export const PageQuery = z.object({
  page: z.coerce.number().int().min(1).max(LIMITS.runItems).default(1),
  page_size: z.coerce.number().int().min(1).max(PAGE_ITEMS).default(PAGE_ITEMS),
});
export type PageQuery = z.infer<typeof PageQuery>;
