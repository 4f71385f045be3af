import { unescape } from 'node:querystring';
import { namesPayPal } from './columns.js';

/** Without the guards by which spreadsheets keep `00205` a text. The apostrophe of "'t Hoekje" is none. */
export const unguarded = (cell: string = ''): string =>
  cell
    .trim()
    .replace(/^="(.*)"$/s, '$1')
    .replace(/^'(?=[\d.+-]+$|[=+@-]|[^\s']+@)/, '')
    .trim();

/** It depends on the name alone, so that the next import of the list gives the same id. Letters of every script are kept. */
export const idFromName = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['’]|\p{Default_Ignorable_Code_Point}/gu, '')
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join('-') ?? '';

/** A spreadsheet shortens a long number, and several ids may then look alike. */
export const isRoundedNumber = (id: string): boolean => /^\d(?:[.,]\d+)?E\+\d+$/i.test(id);

/** The address alone, out of `mailto:a@example.com`, `Ann <a@example.com>` or `a@example.com;`. */
export function bareAccount(cell: string): string {
  const text = cell
    .replace(/\p{Cf}/gu, '')
    .trim()
    .replace(/^[;,] ?|[;,]$/g, '')
    .trim();
  return (/<([^<>]*@[^<>]*)>$/.exec(text)?.[1] ?? text)
    .trim()
    .replace(/^mailto: ?([^?]*).*$/i, (_link, address: string) => unescape(address));
}

/** Why a cell that may be a valid account by its form is not taken for one. */
export function accountProblem(cell: string, heading: string): string | undefined {
  const addresses = cell
    .toLowerCase()
    .split(/[\s,;:<>"/|]+/)
    .filter((word) => word.includes('@'));
  if (new Set(addresses).size > 1)
    return `account holds several addresses, ${JSON.stringify(cell)}. Keep the one that PayPal pays.`;
  if (/^[*#=+~!?&|/'-].*@/.test(bareAccount(cell)))
    return `account ${JSON.stringify(cell)} begins with a stray mark. Remove it.`;
  // PayPal's ids are random, and without 0, 1, I and O. Those, or a long run of digits, show somebody's numbering.
  const isNumber = /^\d+$/.test(cell) || (/\d{7}|^(?=\w{13}$).*[01IO]/.test(cell) && !namesPayPal(heading));
  return addresses.length === 0 && isNumber
    ? `account ${JSON.stringify(cell)} under ${JSON.stringify(heading)} looks like a customer or bank account number, and not like a PayPal id. Give the supplier's PayPal address, or put ids under the heading "PayPal ID".`
    : undefined;
}
