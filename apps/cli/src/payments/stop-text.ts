import type { Payment, StopReport } from '#contracts';
import { grouped, money, withMoney } from '#words';
import { table } from '../terminal.js';

const SHOWN = 50;

export function describeRecall({ recall, inFlight, inFlightCount }: StopReport): string[] {
  const shown = inFlight.slice(0, SHOWN);
  return [
    withMoney(recall.message),
    ...shown.map(
      ({ id, amount, currency, status }) => `May still complete: ${id}, ${amount} ${currency}, ${status}`,
    ),
    ...(inFlightCount > shown.length ? [`And ${grouped(String(inFlightCount - shown.length))} more.`] : []),
  ];
}

const stopOf = ({ stop }: Payment): string =>
  stop ? `${stop.effect === 'wait' ? 'waits' : 'stopped'}: ${stop.cause.replace('_', ' ')}` : '';

export const describePayments = (payments: readonly Payment[]): string[] =>
  table([
    ['ID', 'DECIDED', 'STATUS', 'AMOUNT', 'PAYEE', 'AGENT', 'STOP'],
    ...payments.map((payment) => [
      payment.id,
      payment.decidedAt,
      payment.status,
      money(payment.amount, payment.currency),
      payment.payee ?? '',
      payment.agent,
      stopOf(payment),
    ]),
  ]);
