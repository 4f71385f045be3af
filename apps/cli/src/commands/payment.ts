import { Option, type Command } from 'commander';
import type { Payment, Resolution } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report } from '../terminal.js';

async function act(id: string, action: string, body: object, options: GatewayOptions): Promise<void> {
  const payment = await Gateway.from(options).post<Payment>(
    `/v1/payments/${encodeURIComponent(id)}/${action}`,
    body,
  );
  report(options, payment, `${id} is ${payment.status}. ${payment.statusMessage ?? ''}`);
}

export function addPayment(program: Command): void {
  const payment = program.command('payment').description('settle payments that do not end by themselves');
  withGatewayOptions(payment.command('cancel <id>'))
    .description('take back an unclaimed payout at PayPal, and free its budget')
    .option('--note <text>', 'kept in the ledger')
    .action((id: string, options: GatewayOptions & { note?: string }) =>
      act(id, 'cancel', { note: options.note }, options),
    );
  withGatewayOptions(payment.command('resolve <id>'))
    .description('record what the PayPal account shows of a payment')
    .addOption(
      new Option('--outcome <outcome>', 'all but paid free the budget')
        .choices(['paid', 'failed', 'returned'])
        .makeOptionMandatory(),
    )
    .requiredOption('--reason <text>', 'how you know; kept in the ledger')
    .option('--reference <id>', "PayPal's id of the transfer")
    .action((id: string, options: GatewayOptions & Resolution) => {
      const { outcome, reason, reference } = options;
      return act(id, 'resolve', { outcome, reason, reference }, options);
    });
}
