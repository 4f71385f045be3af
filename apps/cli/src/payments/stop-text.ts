import type { Payment, StopReport } from '#contracts';
import { isFinal } from '#contracts/payment-status';
import { grouped, money, withMoney } from '#words';
import { table } from '../terminal.js';

const SHOWN = 50;

export function describeRecall({ recall, inFlight, inFlightCount }: StopReport): string[] {
  const shown = inFlight
    .toSorted((a, b) => Number(isFinal(a.status)) - Number(isFinal(b.status)))
    .slice(0, SHOWN);
  return [
    withMoney(recall.message),
    ...shown.map(({ id, amount, currency, status }) =>
      isFinal(status)
        ? `Already ${status}: ${id}, ${amount} ${currency}`
        : `May still complete: ${id}, ${amount} ${currency}, ${status}`,
    ),
    ...(inFlightCount > shown.length ? [`And ${grouped(String(inFlightCount - shown.length))} more.`] : []),
  ];
}

const stopOf = ({ stop }: Payment): string =>
  stop ? `${stop.effect === 'wait' ? 'waits' : 'stopped'}: ${stop.cause.replace('_', ' ')}` : '';

export function describePayments(payments: readonly Payment[]): string[] {
  const hasDates = payments.some(({ payAt }) => payAt);
  const hasRuns = payments.some(({ runId }) => runId);
  return table([
    [
      'ID',
      'DECIDED',
      'STATUS',
      'AMOUNT',
      'PAYEE',
      'AGENT',
      ...(hasDates ? ['PAY AT'] : []),
      ...(hasRuns ? ['RUN'] : []),
      'STOP',
    ],
    ...payments.map((payment) => [
      payment.id,
      payment.decidedAt,
      payment.status,
      money(payment.amount, payment.currency),
      payment.payee ?? '',
      payment.agent,
      ...(hasDates ? [payment.payAt ?? ''] : []),
      ...(hasRuns ? [payment.runId ? `${payment.runId}, line ${payment.line}` : ''] : []),
      stopOf(payment),
    ]),
  ]);
}
