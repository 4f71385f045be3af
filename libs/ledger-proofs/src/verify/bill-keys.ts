import { hash } from 'node:crypto';
import type { Instruction } from '#contracts';

// The audit reads these by itself, so that a defect in the deciding code cannot hide here too.

/** 72 bits, which no two of a ledger's keys share by chance. */
export const keyOf = (...parts: unknown[]): string =>
  hash('sha256', JSON.stringify(parts), 'base64').slice(0, 12);

export type Recipient = Pick<Instruction, 'payeeId' | 'rail' | 'account' | 'captureId'>;

export function recipientOf({ rail, account = '', captureId = '' }: Recipient): string {
  return rail === 'refund' ? `capture ${captureId}` : `account ${account.normalize('NFKC').toLowerCase()}`;
}

/**
 * An invoice number without case, separators and leading zeros. Where one number ends and the next begins is kept.
 * Undefined without a digit other than zero, since that may be a word for "none".
 */
export function foldInvoice(invoice = ''): string | undefined {
  const text = invoice
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .toLowerCase();
  if (!/[1-9]/.test(text)) return undefined;
  return (text.match(/\p{N}+|[\p{L}\p{M}]+/gu) ?? [])
    .map((run) => (/^\p{N}/u.test(run) ? `<${run.replace(/^0+(?=.)/, '')}>` : run))
    .join('');
}
