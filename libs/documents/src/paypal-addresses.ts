import { LIMITS } from '#contracts';

const EMAIL =
  /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-][\p{L}\p{N}._%+'-]{0,63}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const LINK = /\bpaypal\.(?:me|com\/paypalme)\/[\p{L}\p{N}]{1,40}/giu;
const WORD = /pay ?pal(?!\.(?:com|me)\b)/i;
const OF_PAYPAL_ITSELF = /@(?:[^@]*\.)?paypal\.(?:com|[a-z]{2}|com?\.[a-z]{2})$/;
const NEAR_CHARS = 160;
export const MOST_ADDRESSES = 8;

/** As in "x@example.com via PayPal". */
const NAMED_AFTERWARDS =
  /^ ?(?:\(|(?:via|per|by|on|with|using|through|mit|par|über|is our|ist unser\p{L}*) )pay ?pal/iu;
const ANOTHER_ONE = /^ ?(?:[,;/]|or|oder|ou|and|und) ?$/i;
const FOR_ANOTHER_PURPOSE = /question|contact|kontakt|fragen|support|\b(?:tel|fax|web|iban)\b/i;
const NEW_SENTENCE = /[.!?] |(?<!: ?)\n/;
const ASKS_FOR_PAYMENT =
  /\b(?:send|pay|transfer|remit|überweis|zahl|envoy|address|adresse|account|konto|compte)/i;

/** Whether the text before an address makes it a PayPal address. */
function isIntroduced(before: string): boolean {
  const between = before.split(WORD).slice(1).at(-1);
  if (between === undefined || FOR_ANOTHER_PURPOSE.test(between)) return false;
  const sentences = between.split(NEW_SENTENCE);
  return (
    sentences.length === 1 ||
    between.trim() === '' ||
    (sentences.length === 2 && ASKS_FOR_PAYMENT.test(sentences[1] ?? '') && !/mail/i.test(sentences[1] ?? ''))
  );
}

function namedIn(text: string): string[] {
  const named: string[] = [];
  let [end, wasNamed] = [0, false];
  for (const { 0: address, index } of text.matchAll(EMAIL)) {
    const before = text.slice(Math.max(end, index - NEAR_CHARS), index);
    end = index + address.length;
    wasNamed =
      (wasNamed && ANOTHER_ONE.test(before)) ||
      WORD.test(address) ||
      isIntroduced(before) ||
      NAMED_AFTERWARDS.test(text.slice(end, end + NEAR_CHARS));
    if (wasNamed) named.push(address);
  }
  return [...named, ...(text.match(LINK) ?? [])];
}

/** The addresses that a text says to pay by PayPal. `accounts` are an e-invoice's, of which an e-mail address can be no bank's. */
export function paypalAddressesIn(text: string, accounts: readonly string[] = []): string[] {
  const plain = /pay ?pal/i.test(text)
    ? text.replace(/\p{Cf}/gu, '').replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' '))
    : '';
  const addresses = [...accounts.filter((each) => each.includes('@')), ...namedIn(plain)].map((each) =>
    each.toLowerCase().slice(0, LIMITS.nameChars).toWellFormed(),
  );
  return [...new Set(addresses)].filter((each) => !OF_PAYPAL_ITSELF.test(each)).slice(0, MOST_ADDRESSES);
}
