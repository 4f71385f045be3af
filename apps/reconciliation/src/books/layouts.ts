import { Readable } from 'node:stream';
import type { AccountMapping, Layout } from '#contracts';
import { formatAmount } from '#money';
import type { Period } from '#service';
import { FILE_FORMATS, money, type Row } from '#sheets';
import type { Booking } from './bookings.js';
import { datevHeader, datevLine } from './datev.js';

export interface LayoutDefinition {
  readonly type: string;
  readonly extension: string;
  /** How many lines come before the first booking, where each has one. Bookings are numbered after those. */
  readonly headerLines: number;
  /** It is one bank account's statement, which has one currency and names no accounts. */
  readonly isStatement: boolean;
  write(bookings: AsyncIterable<readonly Booking[]>, mapping: AccountMapping, period: Period): Readable;
}

const words = (...parts: string[]): string => parts.filter(Boolean).join(' ');
const amountOf = ({ cents, currency }: Booking): Row[number] =>
  money(formatAmount(cents, currency), currency);
const invoiceOf = ({ invoice }: Booking): string => invoice && `invoice ${invoice}`;

function statement(header: Row, rowOf: (booking: Booking) => Row): LayoutDefinition {
  async function* rows(batches: AsyncIterable<readonly Booking[]>): AsyncGenerator<Row> {
    yield header;
    for await (const bookings of batches) yield* bookings.map(rowOf);
  }
  const { type, write } = FILE_FORMATS.csv;
  return {
    type,
    extension: 'csv',
    headerLines: 1,
    isStatement: true,
    write: (batches) => write([{ name: 'Statement', rows: rows(batches) }]),
  };
}

/** A semicolon would begin a comment, a bar a note, and a bracket would end the code. */
function transactionOf(booking: Booking, row: number): string {
  const { cents, currency, paypalId, paymentId } = booking;
  const [code, payee] = [booking.invoice.replace(/[()]/g, ''), booking.counterparty.replace(/[;|]/g, ' ')];
  const tags = [
    `row:${row}`,
    paypalId && `paypal:${paypalId.replace(/\W/g, '')}`,
    paymentId && `payment:${paymentId}`,
  ];
  const posting = (account: string, amount: bigint): string =>
    `    ${account}  ${formatAmount(amount, currency)} ${/^[A-Z]+$/.test(currency) ? currency : JSON.stringify(currency)}\n`;
  const title = `${booking.time.toISODate()} ${booking.isPending ? '!' : '*'} (${code}) ${payee ? `${payee} | ` : ''}${booking.what}`;
  return `${title}  ; ${tags.filter(Boolean).join(', ')}\n${posting(booking.account, -cents)}${posting(booking.paypalAccount, cents)}\n`;
}

async function* hledgerOf(batches: AsyncIterable<readonly Booking[]>): AsyncGenerator<string> {
  let row = 0;
  for await (const bookings of batches)
    yield bookings.map((booking) => transactionOf(booking, ++row)).join('');
}

async function* datevOf(header: Buffer, batches: AsyncIterable<readonly Booking[]>): AsyncGenerator<Buffer> {
  yield header;
  for await (const bookings of batches) yield Buffer.concat(bookings.map(datevLine));
}

export const LAYOUT_DEFINITIONS: Readonly<Record<Layout, LayoutDefinition>> = {
  datev: {
    type: 'text/csv; charset=windows-1252',
    extension: 'csv',
    headerLines: 2,
    isStatement: false,
    write: (batches, mapping, period) =>
      Readable.from(datevOf(datevHeader(mapping, period, Date.now()), batches), { objectMode: false }),
  },
  // The year comes first, so that no region's order of day and month can misread it.
  xero: statement(['Date', 'Amount', 'Payee', 'Description', 'Reference'], (booking) => [
    booking.time.toFormat('yyyy/MM/dd'),
    amountOf(booking),
    booking.counterparty,
    words(booking.what, booking.paypalId),
    booking.invoice || booking.paypalId,
  ]),
  quickbooks: statement(['Date', 'Description', 'Amount'], (booking) => [
    { time: booking.time, isDay: true },
    words(booking.what, booking.counterparty, invoiceOf(booking), booking.paypalId),
    amountOf(booking),
  ]),
  hledger: {
    type: 'text/plain; charset=utf-8',
    extension: 'journal',
    headerLines: 0,
    isStatement: false,
    write: (batches) => Readable.from(hledgerOf(batches), { objectMode: false }),
  },
};
