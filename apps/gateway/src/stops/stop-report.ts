import type { CoveredPayment, PaymentSum, Recall, SentPayments, StopReport, StopSubject } from '#contracts';
import { formatAmount, toCents } from '#money';

const LISTED = 1_000;

function sumOf(payments: readonly CoveredPayment[]): PaymentSum {
  const totals = new Map<string, bigint>();
  for (const { currency, cents } of payments)
    totals.set(currency, (totals.get(currency) ?? 0n) + BigInt(cents));
  return {
    count: payments.length,
    totals: [...totals]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([currency, cents]) => ({ currency, amount: formatAmount(cents, currency) })),
  };
}

function inWords({ count, totals }: PaymentSum): string {
  const amounts = totals.map(({ amount, currency }) => `${amount} ${currency}`).join(' and ');
  return `${count} approved ${count === 1 ? 'payment' : 'payments'} of ${amounts}`;
}

const effectOf = ({ cause }: StopSubject): Recall['effect'] =>
  cause === 'freeze' || cause === 'pause' ? 'wait' : 'end';

function reportOf(recall: Recall, inFlight: readonly CoveredPayment[]): StopReport {
  return {
    recall,
    inFlight: inFlight.slice(0, LISTED).map(({ id, cents, currency, status }) => ({
      id,
      amount: formatAmount(BigInt(cents), currency),
      currency,
      status,
    })),
    inFlightCount: inFlight.length,
  };
}

export function confirmedReport(
  subject: StopSubject,
  covered: readonly CoveredPayment[],
  answers: readonly SentPayments[],
): StopReport {
  const sent = new Map(
    answers.flatMap((answer) => answer.sent.map(({ id, status }) => [id, status] as const)),
  );
  const ended = new Set(answers.flatMap((answer) => answer.ended));
  const open = covered.filter(({ id }) => !ended.has(id));
  const sum = sumOf(open.filter(({ id, isStopped }) => isStopped && !sent.has(id)));
  const inFlight = open
    .filter(({ id, isStopped }) => !isStopped || sent.has(id))
    .map((payment) => ({ ...payment, status: sent.get(payment.id) ?? payment.status }));
  const effect = effectOf(subject);
  const fate = effect === 'wait' ? 'will wait, unsent, until it is lifted' : 'will never be sent';
  const message = [
    'The stop is confirmed.',
    sum.count > 0 ? `${inWords(sum)} ${fate}.` : 'No approved payment was waiting to be sent.',
    ...(inFlight.length > 0 ? [`PayPal may already have ${inWords(sumOf(inFlight))}.`] : []),
  ].join(' ');
  return reportOf({ confirmed: true, message, effect, ...sum }, inFlight);
}

/** Adds the items that a run's stop ended before the executor had heard of them. */
export function withFreed({ recall, ...report }: StopReport, freed: PaymentSum): StopReport {
  const [own] = freed.totals;
  if (!own) return { recall, ...report };
  const cents = [own, ...recall.totals].reduce((sum, { amount }) => sum + toCents(amount), 0n);
  const items = `${freed.count} ${freed.count === 1 ? 'item' : 'items'} of ${own.amount} ${own.currency}`;
  return {
    ...report,
    recall: {
      ...recall,
      message: `${recall.message} ${items} had not been released, and will never be sent.`,
      count: recall.count === null ? null : recall.count + freed.count,
      totals: [{ currency: own.currency, amount: formatAmount(cents, own.currency) }],
    },
  };
}

/** `covered` is undefined if `mandate-policy` did not give them. */
export function unconfirmedReport(
  subject: StopSubject,
  covered: readonly CoveredPayment[] | undefined,
  doubt: string,
): StopReport {
  const sum = covered && sumOf(covered.filter(({ isStopped }) => isStopped));
  const message = [
    `The stop is not confirmed. ${doubt}`,
    'While it is in force, the executor sends nothing until it has learnt of it.',
    ...(sum?.count ? [`It covers ${inWords(sum)}, which PayPal may already have.`] : []),
    'Send the stop again to have it confirmed.',
  ].join(' ');
  const recall = { confirmed: false, message, effect: effectOf(subject), count: null, totals: [], ...sum };
  return reportOf(recall, covered?.filter(({ status }) => status !== 'failed') ?? []);
}
