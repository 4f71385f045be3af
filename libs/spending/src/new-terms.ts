import type { FieldError, Terms } from '#contracts';
import { accountErrors } from './terms/payees.js';
import { errorIf } from './terms/values.js';

const WORD = String.raw`[^\s@."(),:;<>[\]\\]+`;
const LABEL = String.raw`[\p{L}\p{M}\p{N}_-]+`;
const PLAIN_ADDRESS = new RegExp(String.raw`^${WORD}(\.${WORD})*@${LABEL}(\.${LABEL})+$`, 'u');

/** Another way to write an address would be another recipient, and get past its suspension and its earlier invoices. */
function spellingErrors(account: string, field: string): FieldError[] {
  const isPlain =
    PLAIN_ADDRESS.test(account.normalize('NFKC')) && !/\p{Default_Ignorable_Code_Point}/u.test(account);
  return errorIf(
    account.includes('@') && !isPlain,
    field,
    'must be a plain e-mail address, such as name@example.com, without quotes, brackets, "mailto:" or a stray dot',
  );
}

/** For an account that is not stored yet. */
export function newAccountErrors(account: string, field: string): FieldError[] {
  const errors = accountErrors(account, field);
  return errors.length > 0 ? errors : spellingErrors(account, field);
}

/** What earlier releases accepted, and so is an error only in terms that are not registered yet. */
export const newTermsErrors = ({ payees }: Pick<Terms, 'payees'>): FieldError[] =>
  payees.flatMap(({ rail, account }, index) =>
    rail === 'refund'
      ? errorIf(
          account !== undefined,
          `payees[${index}].account`,
          'must be left out for a refund, which goes to whoever paid the capture; to limit who is refunded, list captures',
        )
      : spellingErrors(account ?? '', `payees[${index}].account`),
  );
