import type { Tier, Unusual } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';

export const USUAL = {
  /** How many of the account's last payments its usual amount is taken from, and how many it takes at least. */
  payments: { most: 20, least: 3 },
  /** The same for the days before on which the agent paid. */
  days: { most: 30, least: 5 },
  times: 3n,
  changeDays: 30,
  underTierPercent: 5n,
};

/** A payment, and what came before its decision. Amounts are in its currency. */
export interface Background {
  readonly cents: Cents;
  readonly currency: string;
  readonly isRefund: boolean;
  readonly isFirstToAccount: boolean;
  /** Where its payee was paid until a change in the last 30 days. */
  readonly formerAccount: string | undefined;
  readonly earlierAmounts: readonly Cents[];
  readonly tiers: readonly Tier[];
  /** Of its agent on its UTC day, up to and with this payment. */
  readonly dayCents: Cents;
  readonly earlierDays: readonly Cents[];
}

/** Of an even number, the higher of the middle two, which raises fewer alarms. */
const medianOf = (amounts: readonly Cents[], least: number): Cents | undefined =>
  amounts.length < least ? undefined : amounts.toSorted((a, b) => Number(a - b))[amounts.length >> 1];

/** Each is a stated rule with its figures. There is no score. */
export function unusualIn(background: Background): Unusual[] {
  const { cents, currency, isRefund, formerAccount, earlierAmounts, dayCents, earlierDays } = background;
  const money = (each: Cents): string => `${formatAmount(each, currency)} ${currency}`;
  const usual = medianOf(earlierAmounts, USUAL.payments.least);
  const usualDay = medianOf(earlierDays, USUAL.days.least);
  const tier = background.tiers
    .map(({ above }) => toCents(above))
    .find((above) => cents <= above && 100n * (above - cents) <= USUAL.underTierPercent * above);
  const messages: Record<Unusual['kind'], string | false> = {
    first_payment: background.isFirstToAccount && !isRefund && 'It is the first payment to this account.',
    account_changed:
      formerAccount !== undefined &&
      `This payee's account changed in the ${USUAL.changeDays} days before. It was ${formerAccount}.`,
    above_usual_amount:
      usual !== undefined &&
      cents >= USUAL.times * usual &&
      `It is at least ${cents / usual} times this payee's usual ${money(usual)}, the median of the last ${earlierAmounts.length} payments.`,
    just_under_tier:
      tier !== undefined &&
      `It is within ${USUAL.underTierPercent}% of ${money(tier)}, above which more approval is needed.`,
    above_usual_day:
      usualDay !== undefined &&
      dayCents >= USUAL.times * usualDay &&
      `With it, its agent's day came to ${money(dayCents)}. That is at least ${dayCents / usualDay} times its usual ${money(usualDay)}, the median of ${earlierDays.length} days.`,
  };
  return Object.entries(messages).flatMap(([kind, message]) =>
    message ? { kind: kind as Unusual['kind'], message } : [],
  );
}
