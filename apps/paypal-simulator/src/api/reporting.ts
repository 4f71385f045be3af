import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { CURRENCIES, decimal, hundredths } from '../books/amounts.js';
import { DAY_MS, effectOnBalance, type Books } from '../books/books.js';
import { SIMULATED_ACCOUNT, type Row } from '../books/records.js';
import type { Context } from '../context.js';
import { parse, refusal, serverError } from './errors.js';
import { accountIdOf, money, timeOf } from './views.js';

const MAX_RANGE_MS = 31 * DAY_MS;
const HISTORY_MS = 3 * 366 * DAY_MS;

export const Time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

const Search = z.object({
  start_date: Time,
  end_date: Time,
  transaction_id: z.string().optional(),
  fields: z.string().default('transaction_info'),
  balance_affecting_records_only: z.enum(['Y', 'N']).default('Y'),
  page_size: z.coerce.number().int().min(1).max(500).default(100),
  page: z.coerce.number().int().min(1).default(1),
});
type Search = z.infer<typeof Search>;

const Balances = z.object({ as_of_time: Time.optional(), currency_code: z.string().optional() });

const wholeSecond = (at: number): number => Math.floor(at / 1000) * 1000;
/** Reports write the offset without a colon. */
const reportTime = (at: number): string => timeOf(at).replace('Z', '+0000');
const refreshedAt = (books: Books): number => books.now() - books.settings.searchLagSeconds * 1000;

function rowView(row: Row, withPayer: boolean): object {
  const { currency, counterparty, relatedId } = row;
  const accountId = counterparty === undefined ? undefined : accountIdOf(counterparty);
  const email = counterparty?.includes('@') ? counterparty : undefined;
  return {
    transaction_info: {
      paypal_account_id: accountId,
      transaction_id: row.transactionId,
      paypal_reference_id: relatedId,
      paypal_reference_id_type: relatedId && 'TXN',
      transaction_event_code: row.code,
      transaction_initiation_date: reportTime(row.createdAt),
      transaction_updated_date: reportTime(row.updatedAt),
      transaction_amount: money(row.amount, currency),
      fee_amount: hundredths(row.fee) === 0n ? undefined : money(row.fee, currency),
      transaction_status: row.status,
      invoice_id: row.invoice,
      custom_field: row.reference,
    },
    payer_info: withPayer ? { account_id: accountId, email_address: email } : undefined,
  };
}

function matchingRows(books: Books, query: Search, visibleUntil: number): Row[] {
  const rows: Row[] = [];
  for (const row of books.journal.table('rows').values()) {
    const at = wholeSecond(row.createdAt);
    if (row.createdAt > visibleUntil || at < query.start_date || at > query.end_date) continue;
    if (row.status === 'D' && query.balance_affecting_records_only === 'Y') continue;
    if ((query.transaction_id ?? row.transactionId) === row.transactionId) rows.push(row);
  }
  return rows.sort((left, right) => left.createdAt - right.createdAt);
}

function search({ books, faults }: Context, query: Search): object {
  const { start_date: start, end_date: end, page, page_size: pageSize } = query;
  const fault = faults.take('search')?.fault;
  const refreshed = refreshedAt(books);
  if (fault === 'search_error') throw serverError();
  if (end < start || end - start > MAX_RANGE_MS)
    throw refusal(400, 'INVALID_REQUEST', 'The date range must be 0 to 31 days.');
  if (start < books.now() - HISTORY_MS)
    throw refusal(400, 'INVALID_REQUEST', 'The start date is over three years ago.');
  if (fault === 'search_unavailable' || start > refreshed) {
    throw refusal(404, 'INVALID_REQUEST', 'Data for the given start date is not available.');
  }
  const rows = matchingRows(books, query, refreshed).slice(fault === 'search_omits_row' ? 1 : 0);
  if (rows.length > books.settings.searchResultCap) {
    throw refusal(400, 'RESULTSET_TOO_LARGE', 'There are too many results. Narrow the search.');
  }
  const withPayer = /all|payer_info/.test(query.fields);
  return {
    transaction_details: rows
      .slice((page - 1) * pageSize, page * pageSize)
      .map((row) => rowView(row, withPayer)),
    account_number: SIMULATED_ACCOUNT.id,
    start_date: reportTime(start),
    end_date: reportTime(Math.min(end, refreshed)),
    last_refreshed_datetime: reportTime(refreshed),
    page,
    total_items: rows.length,
    total_pages: Math.ceil(rows.length / pageSize),
  };
}

/** A balance holds the rows dated before its instant. */
function balances(books: Books, query: z.infer<typeof Balances>): object {
  const refreshed = refreshedAt(books);
  const asOf = wholeSecond(Math.min(query.as_of_time ?? refreshed, refreshed));
  const totals = new Map(CURRENCIES.map((currency) => [currency, hundredths(books.settings.openingBalance)]));
  for (const row of books.journal.table('rows').values()) {
    if (row.createdAt < asOf)
      totals.set(row.currency, (totals.get(row.currency) ?? 0n) + effectOnBalance(row));
  }
  return {
    balances: [...totals]
      .filter(([currency]) => (query.currency_code ?? currency) === currency)
      .map(([currency, total]) => {
        const balance = money(decimal(total, currency), currency);
        return { currency, primary: currency === 'EUR', total_balance: balance, available_balance: balance };
      }),
    account_id: SIMULATED_ACCOUNT.id,
    as_of_time: timeOf(asOf),
    last_refresh_time: timeOf(refreshed),
  };
}

export function reportingRoutes(app: FastifyInstance, context: Context): void {
  app.get('/v1/reporting/transactions', (request) => {
    context.tokens.clientOf(request);
    return search(context, parse(Search, request.query));
  });
  app.get('/v1/reporting/balances', (request) => {
    context.tokens.clientOf(request);
    return balances(context.books, parse(Balances, request.query));
  });
}
