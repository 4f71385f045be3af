import type { Rate } from '#contracts';
import { decimalsOf, type Cents } from '#money';

/** Cents of one currency, multiplied by `times` and divided by `over`, give whole `unit`s of another. As text, for JSON and SQL. */
export interface Factor {
  readonly times: string;
  readonly over: string;
  readonly unit: number;
}

/** By the id of each shared budget in another currency. */
export type Factors = Readonly<Record<string, Factor>>;

/** The European Central Bank states all its rates against it, so two other currencies meet there. */
export const CROSS_CURRENCY = 'EUR';
export const MAX_RATE_DAYS = 31;

export const DAY_MS = 86_400_000;

export const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);

/** One name for both directions. */
export const pairOf = ({ from, to }: Pick<Rate, 'from' | 'to'>): string => [from, to].sort().join(' ');

/** Those whose rates may lead from one currency to another. */
export const pairsFor = (from: string, to: string): string[] => [
  pairOf({ from, to }),
  ...([from, to].includes(CROSS_CURRENCY)
    ? []
    : [from, to].map((each) => pairOf({ from: each, to: CROSS_CURRENCY }))),
];

const oldestDayOf = (rates: readonly Pick<Rate, 'day'>[]): string =>
  rates.map(({ day }) => day).sort()[0] ?? '';

/** The rate between the two, or their rates against the euro if both of those are newer. */
export function ratesBetween<Given extends Pick<Rate, 'day'>>(
  inForce: (pair: string) => Given | undefined,
  from: string,
  to: string,
): Given[] | undefined {
  const [direct, first, second] = pairsFor(from, to).map(inForce);
  const cross = first && second && [first, second];
  return direct && (!cross || direct.day >= oldestDayOf(cross)) ? [direct] : cross;
}

export const usableUntil = (rates: readonly Rate[]): string =>
  dayOf(Date.parse(oldestDayOf(rates)) + MAX_RATE_DAYS * DAY_MS);

/** A rate is used as it was stated, in either direction, so nothing is rounded before the amount is. */
export function factorOf(rates: readonly Pick<Rate, 'from' | 'to' | 'rate'>[], to: string): Factor {
  const unit = decimalsOf(to) === 0 ? 100 : 1;
  let [times, over, currency] = [1n, BigInt(unit), to];
  for (const each of rates.toReversed()) {
    const [whole = '', fraction = ''] = each.rate.split('.');
    const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
    [times, over, currency] =
      each.to === currency
        ? [times * digits, over * scale, each.from]
        : [times * scale, over * digits, each.to];
  }
  return { times: String(times), over: String(over), unit };
}

/** Rounded up, so that it never slips under a cap. Without a factor it is the same currency. */
export function converted(cents: Cents, factor: Factor | undefined): Cents {
  if (!factor) return cents;
  const over = BigInt(factor.over);
  return ((cents * BigInt(factor.times) + over - 1n) / over) * BigInt(factor.unit);
}

/** The most of `currency` that converts to no more than these cents. */
export function convertedBack(cents: Cents, { times, over, unit }: Factor, currency: string): Cents {
  const most = ((cents / BigInt(unit)) * BigInt(over)) / BigInt(times);
  return decimalsOf(currency) === 0 ? most - (most % 100n) : most;
}

/** Whether two factors into one currency differ by more than a tenth of the first. */
export function isFarFrom(before: Factor, after: Factor): boolean {
  const [old, next] = [BigInt(before.times) * BigInt(after.over), BigInt(after.times) * BigInt(before.over)];
  return 10n * (next > old ? next - old : old - next) > old;
}
