import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Actor, Instant } from '../values.js';
import { Currency } from './rates.js';

export const LAYOUTS = ['datev', 'xero', 'quickbooks', 'hledger'] as const;
export type Layout = (typeof LAYOUTS)[number];

/** Of a DATEV batch, and of any file that comes with its documents. */
export const MAX_BOOKINGS = 99_999;

const Name = z.string().min(1).max(LIMITS.nameChars);

/** What any layout can write as it is. Its pattern is not published, since Python's clients refuse a schema with `\p`. */
const Account = Name.refine(
  (account) => /^[\p{L}\p{N}][^\s\p{C};]*( [^\s\p{C};]+)*$/u.test(account),
  'must be a number or a name that begins with a letter, with no ";" and no two spaces in a row',
);

const AccountRule = z
  .strictObject({
    account: Account,
    payee: Name.optional().describe("A payee's id."),
    group: Name.optional().describe('A group of the directory, as it is now.'),
    intent: Name.optional(),
    category: Name.optional().describe('Of an expected or accepted payment.'),
    metadata: z.record(z.string(), Name).optional(),
  })
  .refine(
    ({ account, metadata = {}, ...rest }) => Object.keys({ ...rest, ...metadata }).length > 0,
    'must have a payee, a group, an intent, a category or metadata',
  );
export type AccountRule = z.infer<typeof AccountRule>;

const matching = (pattern: RegExp, what: string) =>
  z.string({ error: `must be ${what}` }).regex(pattern, `must be ${what}`);

export const AccountMapping = z.strictObject({
  paypal: Account,
  paypalByCurrency: z
    .record(Currency, Account)
    .optional()
    .describe('For balances with accounts of their own.'),
  fees: Account,
  refunds: Account.describe('For refunds to customers, whatever the rules say.'),
  suspense: Account.describe('For all that nothing else takes.'),
  sales: Account.optional(),
  conversions: Account.optional(),
  transfers: Account.optional().describe('For withdrawals and deposits.'),
  rules: z
    .array(AccountRule)
    .max(LIMITS.listItems)
    .optional()
    .describe('The first whose conditions all hold is taken.'),
  datev: z
    .strictObject({
      consultant: matching(/^[1-9]\d{3,6}$/, 'the consultant\'s number as text, such as "1001"'),
      client: matching(/^[1-9]\d{0,4}$/, 'the client\'s number as text, such as "456"'),
      yearBegins: matching(
        /^(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/,
        'a month and a day, such as "07-01"',
      ).optional(),
      accountDigits: matching(/^[4-8]$/, 'from "4" to "8"').optional(),
    })
    .optional(),
});
export type AccountMapping = z.infer<typeof AccountMapping>;

export const Accounts = z.object({
  mapping: AccountMapping.nullable().describe('Null until one is set.'),
  version: z.int(),
  setBy: Actor.optional(),
  setAt: Instant.optional(),
});
export type Accounts = z.infer<typeof Accounts>;

/** A file in a layout, as the gateway gets it to pack it with its documents. */
export interface BooksWithDocuments {
  readonly fileName: string;
  readonly base64: string;
  readonly headers: Readonly<Record<string, string | number>>;
  readonly documents: readonly { readonly row: number; readonly id: string }[];
}
