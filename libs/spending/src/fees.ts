import type { Instruction, Money } from '#contracts';
import { centsRoundedUp, decimalsOf, type Cents } from '#money';

export interface FeePolicy {
  /** With at most two decimals. */
  readonly payoutFeePercent: string;
  readonly payoutFeeMinimum: string;
}

const dividedUp = (dividend: bigint, divisor: bigint): bigint => (dividend + divisor - 1n) / divisor;
const larger = (a: Cents, b: Cents): Cents => (a > b ? a : b);

/** What to reserve for PayPal's fee. Only a payout's comes out of this account, on top of the amount. */
export function feeAllowanceOf(
  { rail, amount, currency }: Pick<Instruction, 'rail' | 'amount' | 'currency'>,
  { payoutFeePercent, payoutFeeMinimum }: FeePolicy,
): Cents | undefined {
  if (rail !== 'payout') return undefined;
  const share = dividedUp(centsRoundedUp(amount) * centsRoundedUp(payoutFeePercent), 10_000n);
  const unit = decimalsOf(currency) === 0 ? 100n : 1n;
  return dividedUp(larger(share, centsRoundedUp(payoutFeeMinimum)), unit) * unit;
}

/** What a payment takes for its fee. A fee that PayPal has not named, or names in another currency, is taken to be the allowance. */
export function feeTaken(
  allowance: Cents,
  reported: Money | undefined,
  currency: string,
  isPaid: boolean,
): Cents {
  if (reported?.currency !== currency) return allowance;
  return larger(centsRoundedUp(reported.amount), isPaid ? 0n : allowance);
}

/** Whether PayPal charged what the allowance does not cover. */
export function exceedsAllowance(allowance: Cents, reported: Money | undefined, currency: string): boolean {
  return (
    reported !== undefined &&
    centsRoundedUp(reported.amount) > (reported.currency === currency ? allowance : 0n)
  );
}
