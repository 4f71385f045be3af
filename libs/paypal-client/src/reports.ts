import { createHash } from 'node:crypto';
import { z } from 'zod';
import { lenient, Links, OptionalText, type Failure } from './replies.js';
import { MoneyReply, TimeReply } from './resources.js';

export const SEARCH_LIMITS = { windowMs: 31 * 86_400_000, pageSize: 500 } as const;

export interface SearchQuery {
  /** Both are sent without their fraction of a second. */
  readonly from: Date;
  readonly to: Date;
  /** From 1. */
  readonly page?: number;
  readonly pageSize?: number;
}

/** Money out and fees are negative. `transactionId` is not unique. */
export type SearchRow = z.infer<typeof Row>;

/** A row that gives no amount, which PayPal's specification allows, or that cannot be read. */
export interface OddRow {
  readonly flaw: 'no_amount' | 'unreadable';
  readonly transactionId?: string | undefined;
  readonly code?: string | undefined;
}

export type SearchPage = z.infer<typeof SearchReply>;

/** A debit without an id must still be judged. What changes when a row completes is left out, so that it keeps this one. */
function standInId({
  transaction_status: _status,
  transaction_updated_date: _updated,
  ...info
}: Record<string, unknown>): string {
  return `NO-ID-${createHash('sha256').update(JSON.stringify(info)).digest('hex').slice(0, 16)}`;
}

const Row = z
  .object({
    transaction_info: z.object({
      transaction_id: OptionalText,
      transaction_event_code: OptionalText,
      transaction_status: OptionalText,
      transaction_amount: MoneyReply,
      fee_amount: MoneyReply.optional(),
      paypal_account_id: OptionalText,
      paypal_reference_id: OptionalText,
      invoice_id: OptionalText,
      custom_field: OptionalText,
      transaction_initiation_date: lenient(TimeReply),
      transaction_updated_date: lenient(TimeReply),
    }),
    payer_info: lenient(
      z.object({
        email_address: OptionalText,
        payer_name: lenient(z.object({ alternate_full_name: OptionalText })),
      }),
    ),
  })
  .refine(({ transaction_info: info }) => info.transaction_initiation_date ?? info.transaction_updated_date)
  .transform(({ transaction_info: info, payer_info: payer }) => ({
    transactionId: info.transaction_id || standInId(info),
    code: info.transaction_event_code,
    status: info.transaction_status,
    money: info.transaction_amount,
    fee: info.fee_amount,
    counterpartyId: info.paypal_account_id,
    counterpartyEmail: payer?.email_address,
    counterpartyName: payer?.payer_name?.alternate_full_name,
    relatedId: info.paypal_reference_id,
    invoiceId: info.invoice_id,
    customField: info.custom_field,
    initiatedAt: info.transaction_initiation_date ?? info.transaction_updated_date ?? '',
    updatedAt: info.transaction_updated_date,
  }));

const Odd = z
  .object({
    transaction_info: z.looseObject({ transaction_id: OptionalText, transaction_event_code: OptionalText }),
  })
  .transform(({ transaction_info: info }): OddRow => ({
    flaw: (info.transaction_amount ?? info.fee_amount) === undefined ? 'no_amount' : 'unreadable',
    transactionId: info.transaction_id,
    code: info.transaction_event_code,
  }))
  .catch({ flaw: 'unreadable' });

/** An odd row is handed on as such: none is dropped in silence, and none hides the others. */
export const SearchReply = z
  .object({
    transaction_details: z.array(z.union([Row, Odd])).default([]),
    account_number: OptionalText,
    end_date: TimeReply.optional(),
    last_refreshed_datetime: TimeReply.optional(),
    total_items: z.int(),
    total_pages: z.int(),
  })
  .transform((page) => ({
    rows: page.transaction_details.flatMap((row) => ('flaw' in row ? [] : row)),
    oddRows: page.transaction_details.flatMap((row) => ('flaw' in row ? row : [])),
    accountId: page.account_number,
    /** It can be earlier than the end that was asked for. */
    endsAt: page.end_date,
    refreshedAt: page.last_refreshed_datetime,
    totalItems: page.total_items,
    totalPages: page.total_pages,
  }));

/** The period is not covered yet. It is not empty. */
export function isDataUnavailable(failure: Failure): boolean {
  return (
    failure.kind === 'refused' && failure.code === 'INVALID_REQUEST' && /not available/i.test(failure.detail)
  );
}

/** The window must be halved. */
export function isResultSetTooLarge(failure: Failure): boolean {
  return failure.kind === 'refused' && failure.code === 'RESULTSET_TOO_LARGE';
}

export type Balances = z.infer<typeof BalancesReply>;

export const BalancesReply = z
  .object({
    balances: z.array(
      z.object({
        total_balance: MoneyReply,
        available_balance: lenient(MoneyReply),
        withheld_balance: lenient(MoneyReply),
      }),
    ),
    account_id: OptionalText,
    as_of_time: lenient(TimeReply),
    last_refresh_time: lenient(TimeReply),
  })
  .transform((reply) => ({
    accountId: reply.account_id,
    asOf: reply.as_of_time,
    refreshedAt: reply.last_refresh_time,
    /** They include withheld money. */
    totals: reply.balances.map(({ total_balance }) => total_balance),
    available: reply.balances.flatMap(({ available_balance }) => available_balance ?? []),
    withheld: reply.balances.flatMap(({ withheld_balance }) => withheld_balance ?? []),
  }));

export interface WebhookEventQuery {
  readonly from: Date;
  readonly to: Date;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export type WebhookEventPage = z.infer<typeof WebhookEventsReply>;

/** An event as PayPal gave it. */
export type WebhookEvent = z.infer<typeof WebhookEventReply>;

const WebhookEventReply = z.looseObject({ id: z.string(), event_type: z.string() });

export const WebhookEventsReply = z
  .object({ events: z.array(lenient(WebhookEventReply)).default([]), links: Links })
  .transform(({ events, links }) => ({
    items: events.filter((event) => event !== undefined),
    next: links.find(({ rel }) => rel === 'next')?.href.split('?')[1] ?? null,
  }));
