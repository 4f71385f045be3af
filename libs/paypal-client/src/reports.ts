import { z } from 'zod';
import { lenient, Links, OptionalText, ReplyText, type Failure } from './replies.js';
import { MoneyReply, TimeReply, type PayPalMoney } from './resources.js';

export const SEARCH_LIMITS = { windowMs: 31 * 86_400_000, pageSize: 500 } as const;

export interface SearchQuery {
  /** Both are sent without their fraction of a second. */
  readonly from: Date;
  readonly to: Date;
  /** From 1. */
  readonly page?: number;
  readonly pageSize?: number;
  readonly includeNonBalanceRows?: boolean;
}

/** Money out and fees are negative. `transactionId` is not unique. */
export interface SearchRow {
  readonly transactionId: string;
  readonly code?: string;
  readonly status?: string;
  readonly money: PayPalMoney;
  readonly fee?: PayPalMoney;
  readonly counterpartyId?: string;
  readonly counterpartyEmail?: string;
  readonly counterpartyName?: string;
  readonly relatedId?: string;
  readonly invoiceId?: string;
  readonly customField?: string;
  readonly initiatedAt: string;
  readonly updatedAt?: string;
}

export interface SearchPage {
  readonly rows: readonly SearchRow[];
  readonly accountId?: string;
  /** It can be earlier than the end that was asked for. */
  readonly endsAt?: string;
  readonly refreshedAt?: string;
  readonly totalItems: number;
  readonly totalPages: number;
}

const Row = z
  .object({
    transaction_info: z.object({
      transaction_id: ReplyText,
      transaction_event_code: OptionalText,
      transaction_status: OptionalText,
      transaction_amount: MoneyReply,
      fee_amount: MoneyReply.optional(),
      paypal_account_id: OptionalText,
      paypal_reference_id: OptionalText,
      invoice_id: OptionalText,
      custom_field: OptionalText,
      transaction_initiation_date: TimeReply,
      transaction_updated_date: lenient(TimeReply),
    }),
    payer_info: lenient(
      z.object({
        email_address: OptionalText,
        payer_name: lenient(z.object({ alternate_full_name: OptionalText })),
      }),
    ),
  })
  .transform(({ transaction_info: info, payer_info: payer }) => ({
    transactionId: info.transaction_id,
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
    initiatedAt: info.transaction_initiation_date,
    updatedAt: info.transaction_updated_date,
  }));

/** One unreadable row makes the page unreadable, so that no row is ever dropped in silence. */
export const SearchReply: z.ZodType<SearchPage> = z
  .object({
    transaction_details: z.array(Row).default([]),
    account_number: OptionalText,
    end_date: TimeReply.optional(),
    last_refreshed_datetime: TimeReply.optional(),
    total_items: z.int(),
    total_pages: z.int(),
  })
  .transform((page) => ({
    rows: page.transaction_details,
    accountId: page.account_number,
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

export interface Balances {
  readonly accountId?: string;
  readonly asOf?: string;
  readonly refreshedAt?: string;
  readonly totals: readonly PayPalMoney[];
}

export const BalancesReply: z.ZodType<Balances> = z
  .object({
    balances: z.array(z.object({ total_balance: MoneyReply })),
    account_id: OptionalText,
    as_of_time: lenient(TimeReply),
    last_refresh_time: lenient(TimeReply),
  })
  .transform((reply) => ({
    accountId: reply.account_id,
    asOf: reply.as_of_time,
    refreshedAt: reply.last_refresh_time,
    totals: reply.balances.map(({ total_balance }) => total_balance),
  }));

export interface WebhookEventQuery {
  readonly from: Date;
  readonly to: Date;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

/** An event as PayPal gave it. */
export interface WebhookEvent {
  readonly id: string;
  readonly event_type: string;
  readonly [field: string]: unknown;
}

export interface WebhookEventPage {
  readonly items: readonly WebhookEvent[];
  readonly next: string | null;
}

export const WebhookEventReply: z.ZodType<WebhookEvent> = z.looseObject({
  id: z.string(),
  event_type: z.string(),
});

export const WebhookEventsReply: z.ZodType<WebhookEventPage> = z
  .object({ events: z.array(WebhookEventReply).default([]), links: Links })
  .transform(({ events, links }) => ({
    items: events,
    next: links.find(({ rel }) => rel === 'next')?.href.split('?')[1] ?? null,
  }));
