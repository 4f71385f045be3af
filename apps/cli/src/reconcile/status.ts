import type { ReconciliationVerdict } from '#contracts';
import { UsageError } from '../failure.js';
import { GatewayError } from '../gateway.js';

/** 1 and 2 are a failure and a misuse, as in every command. */
export const EXIT: Readonly<Record<ReconciliationVerdict, number>> = {
  verified_zero: 0,
  accounted_for: 0,
  discrepancies: 3,
  not_verified: 4,
};

/** An answer without a verdict must never end with 0. */
export function exitStatusFor(verdict: string | null): number {
  if (verdict === null || !Object.hasOwn(EXIT, verdict))
    throw new Error('The answer holds no verdict. Is it an Outlay gateway?');
  return EXIT[verdict as ReconciliationVerdict];
}

const withOptionNames = (message: string): string =>
  message
    .replaceAll('limits[0].', '')
    .replace(
      /\b(dateOrder|timeZone|maxPerPayment|validFrom|validUntil|minAmount|maxAmount|maxCount)\b/g,
      (field) => `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`,
    );

/** The gateway checks the period and the file, so some of its refusals are misuse. */
export function misuseApart<Arguments extends unknown[]>(
  action: (...given: Arguments) => Promise<void>,
): typeof action {
  return (...given) =>
    action(...given).catch((error: unknown) => {
      const isMisuse = error instanceof GatewayError && [400, 413, 422].includes(error.problem.status);
      throw isMisuse ? new UsageError(withOptionNames(error.message)) : error;
    });
}
