import { PAYMENT_ID_IN_TEXT } from '#contracts';

/** What an agent wants the payee to read. */
export interface NoteText {
  readonly invoice?: string | undefined;
  readonly memo?: string | undefined;
}

/** PayPal counts a character outside ASCII as several, so notes are measured in bytes. */
export const NOTE_BYTES = { payout: 1_000, order: 127, refund: 255 } as const;

const INVOICE = { bytes: 64, words: 4 };
const ADDRESS = /@|:\/\/|[\p{L}\p{M}\p{N}][.。][\p{L}\p{M}]{2,}(?![\p{L}\p{N}])/u;
/** Hyphens or a blank-looking sign part the words of a sentence as well as spaces do. */
const WORD = /(?<![\p{L}\p{M}\p{N}])[\p{L}\p{M}]{2,}(?![\p{L}\p{M}\p{N}])/gu;

/** An invoice needs no permission from the mandate, so it is passed on only if it cannot be a sentence or a link. */
function invoiceNumberIn(invoice: string): string | undefined {
  const number = invoice
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/[\p{C}\p{Default_Ignorable_Code_Point}]/gu, '')
    .trim();
  const isNumber =
    number !== '' &&
    Buffer.byteLength(number) <= INVOICE.bytes &&
    number.split(' ').length <= INVOICE.words &&
    (number.match(WORD) ?? []).length <= INVOICE.words &&
    !ADDRESS.test(number) &&
    !PAYMENT_ID_IN_TEXT.test(number);
  return isNumber ? number : undefined;
}

function shortened(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - '...'.length));
  return `${text.slice(0, read)}...`;
}

/** Only the memo is ever cut. The word before the reference matters: the sandbox takes a bare code as an order to fail. */
export function noteOf(reference: string, { invoice = '', memo }: NoteText, bytes: number): string {
  const number = invoiceNumberIn(invoice);
  const join = (text?: string): string =>
    [number && `Invoice ${number}`, text, `Payment ${reference}`].filter(Boolean).join(' - ');
  return join(memo && shortened(memo.trim(), bytes - Buffer.byteLength(join('x')) + 1));
}
