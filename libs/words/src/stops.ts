import type { Lifted, PaymentSum } from '#contracts';
import { counted, money } from './figures.js';

export function describeSum({ count, totals }: PaymentSum): string {
  const amounts = totals.map(({ amount, currency }) => money(amount, currency)).join(' and ');
  return `${counted(count, 'approved payment')}${amounts && ` of ${amounts}`}`;
}

export const describeWaiting = (waiting: PaymentSum): string =>
  `${describeSum(waiting)} ${waiting.count === 1 ? 'waits' : 'wait'} to be released or dropped`;

export function describeLifted(lifted: Lifted): string {
  const verb = lifted.waiting === 'drop' ? 'dropped' : 'released';
  const done =
    lifted.count === 0
      ? `No payment was ${verb}.`
      : `${describeSum(lifted)} ${lifted.count === 1 ? 'was' : 'were'} ${verb}.`;
  return lifted.waiting === 'drop' && lifted.unknownCount > 0
    ? `${done} PayPal may already have ${counted(lifted.unknownCount, 'other payment')}, which a person must settle.`
    : done;
}
