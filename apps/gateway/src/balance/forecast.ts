import type { CurrencyBalance, Outflow, PayPalBalance, Run, RunCover } from '#contracts';
import { centsRoundedUp, formatAmount, toCents, type Cents } from '#money';

/** PayPal's balance and Outlay's open payments, read together. */
export interface Reading {
  readonly balance: PayPalBalance;
  /** Earliest first. */
  readonly outflows: readonly Outflow[];
  readonly nowMs: number;
}

const sumOf = (outflows: readonly Outflow[], ...parts: ('cents' | 'feeCents')[]): Cents =>
  outflows.flatMap((each) => parts.map((part) => BigInt(each[part]))).reduce((sum, cents) => sum + cents, 0n);

const costOf = (outflows: readonly Outflow[]): Cents => sumOf(outflows, 'cents', 'feeCents');

function availableIn({ balance, nowMs }: Reading, currency: string) {
  const amount = balance.available.find((each) => each.currency === currency)?.amount;
  const asOf = (amount && balance.asOf) ?? null;
  const ageSeconds = asOf === null ? null : Math.max(0, Math.round((nowMs - Date.parse(asOf)) / 1_000));
  const said =
    amount === undefined
      ? `PayPal's balance in ${currency} is not known. ${balance.unknownBecause ?? 'PayPal gives none in this currency.'}`
      : `PayPal had ${amount} ${currency} available ${asOf ? `at ${asOf}` : 'at a time that it did not name'}.`;
  return {
    cents: amount === undefined ? undefined : centsRoundedUp(amount),
    said,
    known: { available: amount ?? null, asOf, ageSeconds },
  };
}

/** It counts no money that is yet to come in. */
export function forecastOf(reading: Reading, currency: string): CurrencyBalance {
  const { cents, said, known } = availableIn(reading, currency);
  // What has been sent matters only against a balance from before it.
  const outflows = reading.outflows.filter(
    (each) => each.currency === currency && (cents !== undefined || each.kind !== 'sent'),
  );
  const format = (amount: Cents): string => formatAmount(amount, currency);
  const commitment = (kind: Outflow['kind']): CurrencyBalance['held'] => {
    const own = outflows.filter((each) => each.kind === kind);
    const count = own.reduce((sum, each) => sum + each.count, 0);
    return { count, amount: format(sumOf(own, 'cents')), fees: format(sumOf(own, 'feeCents')) };
  };
  const needed = costOf(outflows);
  let taken = 0n;
  const shortOn =
    (cents !== undefined && outflows.find((each) => (taken += costOf([each])) > cents)?.day) || null;
  const shortfall = cents === undefined ? null : format(shortOn ? needed - cents : 0n);
  const outcome = shortOn ? ` That falls short on ${shortOn}, and by ${shortfall} in the end.` : '';
  return {
    currency,
    ...known,
    message: `${said} Payments will take ${format(needed)}${cents === undefined ? '' : ' of it'}, with their fees.${outcome}`,
    sent: commitment('sent'),
    approved: commitment('approved'),
    held: commitment('held'),
    scheduled: commitment('scheduled'),
    needed: format(needed),
    shortOn,
    shortfall,
  };
}

/** The reading must leave the run out. Other holds do not count, since nobody has said that they will be paid. */
export function coverOf(
  reading: Reading,
  { currency, total, fees, payAt }: Pick<Run, 'currency' | 'total' | 'fees' | 'payAt'>,
): RunCover {
  const { cents, said, known } = availableIn(reading, currency);
  if (cents === undefined) return { ...known, message: said, isCovered: null, shortfall: null };
  // The outflows were read a moment after the clock.
  const untilMs = Math.max(reading.nowMs + 60_000, Date.parse(payAt ?? '') || 0);
  const before = costOf(
    reading.outflows.filter(
      (each) => each.currency === currency && each.kind !== 'held' && each.atMs <= untilMs,
    ),
  );
  const own = toCents(total) + toCents(fees);
  const isCovered = before + own <= cents;
  const [shortfall, needs, others] = [isCovered ? 0n : before + own - cents, own, before].map((each) =>
    formatAmount(each, currency),
  );
  const message = [
    said,
    `The run needs ${needs} with fees${before > 0n ? `, and other payments take ${others} by then` : ''}.`,
    isCovered ? 'The balance covers it.' : `The balance is ${shortfall} short.`,
  ].join(' ');
  return { ...known, message, isCovered, shortfall: shortfall ?? null };
}
