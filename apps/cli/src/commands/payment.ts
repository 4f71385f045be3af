import { Option, type Command } from 'commander';
import { API, type Call } from '#api';
import type { Payment, Resolution } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report } from '../terminal.js';

async function act(id: string, call: Call<Payment>, options: GatewayOptions): Promise<void> {
  const payment = await Gateway.from(options).send(call);
  report(options, payment, `${id} is ${payment.status}. ${payment.statusMessage ?? ''}`);
}

export function addPayment(program: Command): void {
  const payment = program.command('payment').description('settle payments that do not end by themselves');
  withGatewayOptions(payment.command('cancel <id>'))
    .description('take back an unclaimed payout at PayPal, and free its budget')
    .option('--note <text>', 'kept in the ledger')
    .action((id: string, options: GatewayOptions & { note?: string }) =>
      act(id, API.payments.cancel({ id, body: { note: options.note } }), options),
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
      return act(id, API.resolutions.resolve({ id, body: { outcome, reason, reference } }), options);
    });
}
