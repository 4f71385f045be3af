import type { Command } from 'commander';
import { API } from '#api';
import type { Payment } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table } from '../terminal.js';

const progressOf = ({ approvals }: Payment): string => `${approvals?.given} of ${approvals?.required}`;

export function addApproval(program: Command): void {
  const approval = program.command('approval').description('answer payments that are held for a person');
  withGatewayOptions(approval.command('list'))
    .description('list what waits for you, nearest to expiry first')
    .action(async (options: GatewayOptions) => {
      const items = await Gateway.from(options).list(API.payments.waiting());
      const rows = items.map((each) => [
        each.id,
        `${each.amount} ${each.currency}`,
        each.payeeName ?? '',
        each.agent,
        progressOf(each),
        each.holdExpiresAt ?? '',
      ]);
      report(
        options,
        { items },
        table([['ID', 'AMOUNT', 'PAYEE', 'AGENT', 'APPROVALS', 'EXPIRES'], ...rows]),
      );
    });
  for (const answer of ['approve', 'reject'] as const) {
    withGatewayOptions(approval.command(`${answer} <id>`))
      .description(`${answer} a held payment; "outlay trace" shows its evidence`)
      .option('--note <text>', 'kept in the ledger')
      .action(async (id: string, options: GatewayOptions & { note?: string }) => {
        const payment = await Gateway.from(options).send(
          API.payments[answer]({ id, body: { note: options.note } }),
        );
        report(options, payment, `${id} is ${payment.status}, with ${progressOf(payment)} approvals.`);
      });
  }
}
