import { LIMITS } from '#contracts';

const EMAIL = String.raw`[\p{L}\p{N}._%+'-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}`;
/** What follows the word in its sentence, or on the next line, as after "Pay by PayPal to:". */
const AFTER_THE_WORD = new RegExp(
  String.raw`pay ?pal(?!\.(?:com|me)\b)(?:(?![.!?]\s+\p{L}{4})[^@\n]){0,100}?(?:\s*\n\s*(?:[^\n@]{0,30}?:\s*)?)?(?<![\p{L}\p{N}._%+-])(${EMAIL})`,
  'giu',
);
const BEFORE_THE_WORD = new RegExp(
  String.raw`(?<![\p{L}\p{N}._%+-])(${EMAIL})(?=[^@\n.,;|]{1,30}pay ?pal\b)`,
  'giu',
);
const NAMED_SO = new RegExp(
  String.raw`(?<![\p{L}\p{N}._%+-])(?=[^\s@]{0,58}paypal[^\s@]{0,58}@)(${EMAIL})`,
  'giu',
);
const LINK = /\b(paypal\.me\/[\p{L}\p{N}]{1,40}|paypal\.com\/paypalme\/[\p{L}\p{N}]{1,40})/giu;
const OF_PAYPAL_ITSELF = /@(?:[^@]*\.)?paypal\.(?:com|[a-z]{2}|com?\.[a-z]{2})$/;
export const MOST_ADDRESSES = 8;

/** The addresses that a text says to pay by PayPal. `accounts` are an e-invoice's, of which an e-mail address can be no bank's. */
export function paypalAddressesIn(text: string, accounts: readonly string[] = []): string[] {
  const plain = /pay ?pal/i.test(text) ? text.replace(/\p{Cf}/gu, '') : '';
  const named = [AFTER_THE_WORD, BEFORE_THE_WORD, NAMED_SO, LINK].flatMap((pattern) =>
    Array.from(plain.matchAll(pattern), ([, address = '']) => address),
  );
  const addresses = [...accounts.filter((each) => each.includes('@')), ...named].map((each) =>
    each.replace(/^'+/, '').toLowerCase().slice(0, LIMITS.nameChars).toWellFormed(),
  );
  return [...new Set(addresses)].filter((each) => !OF_PAYPAL_ITSELF.test(each)).slice(0, MOST_ADDRESSES);
}
