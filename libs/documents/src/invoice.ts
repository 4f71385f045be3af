import { DateTime } from 'luxon';
import { LIMITS, type Invoice } from '#contracts';
import { formatAmount, parseCents } from '#money';
import type { Field } from './syntaxes.js';
import { Unreadable } from './unreadable.js';
import type { Written } from './xml.js';

/** Of UNTDID 1001. */
const CREDIT_NOTES = [
  '81',
  '83',
  '261',
  '262',
  '296',
  '308',
  '381',
  '396',
  '420',
  '458',
  '502',
  '503',
  '532',
];
const SEPA_DIRECT_DEBIT = '59';
const MOST_VALUES = 8;

const LABELS = {
  number: 'number',
  typeCode: 'type code',
  currency: 'currency',
  amountDue: 'amount due',
  total: 'total',
  seller: "seller's name",
} as const;

const shown = (value: string): string => JSON.stringify(value.slice(0, 40));
const oneLine = (text: string): string => text.replace(/\s+/g, ' ').slice(0, LIMITS.nameChars).toWellFormed();

/** A rule could be given either of two values, so a file that states two is refused. */
function single({ values }: Written, field: keyof typeof LABELS): string | undefined {
  const [first, second] = new Set(values.get(field));
  if (first !== undefined && second !== undefined)
    throw new Unreadable(
      'ambiguous',
      `The invoice gives its ${LABELS[field]} twice: ${shown(first)} and ${shown(second)}.`,
    );
  return first;
}

function lacking(field: keyof typeof LABELS): never {
  throw new Unreadable('damaged', `The invoice states no ${LABELS[field]}.`);
}

/** XML's decimals may have a plus sign, and nothing before or after the point. */
function amountOf(written: string, currency: string): string {
  const [, sign, whole, fraction] = /^([+-]?)(?=\.?\d)0*(\d{0,13})(?:\.(\d*))?$/.exec(written) ?? [];
  const plain = `${sign === '-' ? '-' : ''}${whole || '0'}.${fraction?.replace(/0+$/, '') || '0'}`;
  const cents = sign === undefined ? undefined : parseCents(plain);
  if (cents === undefined)
    throw new Unreadable(
      'damaged',
      `The invoice's amount ${shown(written)} is not a number of whole cents, with at most 13 digits before the point.`,
    );
  return formatAmount(cents, currency);
}

function dateOf(written: string): string {
  const day = /^\d{4}-?\d\d-?\d\d/.exec(written)?.[0] ?? '';
  const date = DateTime.fromISO(day).toISODate();
  if (date === null)
    throw new Unreadable('damaged', `The invoice's due date ${shown(written)} is not a date.`);
  return date;
}

export function invoiceOf(written: Written): Invoice {
  const all = (field: Field): string[] => [...new Set(written.values.get(field)?.map(oneLine))];
  const number = single(written, 'number') ?? lacking('number');
  if (number.length > LIMITS.nameChars)
    throw new Unreadable('too_large', `The invoice's number has more than ${LIMITS.nameChars} characters.`);
  const currency = single(written, 'currency') ?? written.dueCurrency ?? lacking('currency');
  if (!/^[A-Z]{3}$/.test(currency))
    throw new Unreadable('damaged', `The invoice's currency ${shown(currency)} is not a currency's code.`);
  if ((written.dueCurrency ?? currency) !== currency)
    throw new Unreadable(
      'ambiguous',
      `The invoice is in ${currency}, but its amount due is in ${shown(written.dueCurrency ?? '')}.`,
    );
  const [typeCode, total] = [single(written, 'typeCode'), single(written, 'total')];
  const [tradingName, payee] = [all('tradingName')[0], all('payee')[0]];
  const seller = oneLine(single(written, 'seller') ?? tradingName ?? lacking('seller'));
  const due =
    single(written, 'amountDue') ??
    (written.syntax.mayLackDue && all('prepaid').length === 0 ? total : undefined);
  const means = all('paymentMeans');
  return {
    number,
    kind: written.syntax.isCreditNote || CREDIT_NOTES.includes(typeCode ?? '') ? 'credit_note' : 'invoice',
    typeCode: typeCode === undefined ? null : oneLine(typeCode),
    currency,
    amountDue: amountOf(due ?? lacking('amountDue'), currency),
    total: total === undefined ? null : amountOf(total, currency),
    // Terms with a discount have several dates, and only the last is for the whole amount.
    dueDate: all('dueDate').map(dateOf).sort().at(-1) ?? null,
    seller,
    tradingName: tradingName === seller ? undefined : tradingName,
    sellerEmails: all('sellerAddress')
      .filter((each) => each.includes('@'))
      .slice(0, MOST_VALUES),
    payTo: payee === seller ? undefined : payee,
    paymentMeans:
      means.length === 0 && all('debitMandate').length > 0 ? [SEPA_DIRECT_DEBIT] : means.slice(0, 100),
  };
}
