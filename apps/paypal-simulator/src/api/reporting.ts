import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { CURRENCIES, decimal, hundredths } from '../books/amounts.js';
import { DAY_MS, type Books } from '../books/books.js';
import { changesUntil, rowsBetween } from '../books/history.js';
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

function rowView({ settings: { aliases } }: Books, row: Row, withPayer: boolean): object {
  const { currency, counterparty: paid, relatedId } = row;
  const counterparty = paid !== undefined && Object.hasOwn(aliases, paid) ? aliases[paid] : paid;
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
  return rowsBetween(books, query.start_date, query.end_date, visibleUntil).filter(
    ({ status, transactionId }) =>
      (status !== 'D' || query.balance_affecting_records_only === 'N') &&
      (query.transaction_id ?? transactionId) === transactionId,
  );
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
  const rows = matchingRows(books, query, refreshed);
  // No balance can show that a hold is missing.
  const struck = rows.findIndex(({ code }) => code !== 'T1503' && code !== 'T1105');
  const [row] = struck < 0 ? [] : rows.slice(struck);
  if (row && fault === 'search_omits_row') rows.splice(struck, 1);
  if (row && fault === 'search_garbles_row') rows[struck] = { ...row, amount: 'unreadable' };
  if (rows.length > books.settings.searchResultCap) {
    throw refusal(400, 'RESULTSET_TOO_LARGE', 'There are too many results. Narrow the search.');
  }
  const withPayer = /all|payer_info/.test(query.fields);
  return {
    transaction_details: rows
      .slice((page - 1) * pageSize, page * pageSize)
      .map((row) => rowView(books, row, withPayer)),
    account_number: SIMULATED_ACCOUNT.id,
    start_date: reportTime(start),
    end_date: reportTime(Math.min(end, refreshed)),
    last_refreshed_datetime: reportTime(refreshed),
    page,
    total_items: rows.length,
    total_pages: Math.ceil(rows.length / pageSize),
  };
}

function balances(books: Books, query: z.infer<typeof Balances>): object {
  const refreshed = refreshedAt(books);
  const asOf = wholeSecond(Math.min(query.as_of_time ?? refreshed, refreshed));
  const changes = changesUntil(books, asOf);
  return {
    balances: [...new Set([...CURRENCIES, ...changes.keys()])]
      .filter((currency) => (query.currency_code ?? currency) === currency)
      .map((currency) => {
        const { total: change = 0n, withheld = 0n } = changes.get(currency) ?? {};
        const total = hundredths(books.settings.openingBalance) + change;
        const spelled = (amount: bigint): object => money(decimal(amount, currency), currency);
        return {
          currency,
          primary: currency === 'EUR',
          total_balance: spelled(total),
          available_balance: spelled(total - withheld),
          withheld_balance: spelled(withheld),
        };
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
