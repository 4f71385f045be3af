import type { Command } from 'commander';
import { API } from '#api';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeHold, describeQueue, progressOf } from '../payments/hold-text.js';
import { describeRuns } from '../runs/run-text.js';
import { report, section } from '../terminal.js';

export function addApproval(program: Command): void {
  const approval = program.command('approval').description('answer payments that are held for a person');
  withGatewayOptions(approval.command('list'))
    .description('list what waits for you, nearest to expiry first')
    .action(async (options: GatewayOptions) => {
      const gateway = Gateway.from(options);
      const items = await gateway.list(API.payments.waiting());
      const runs = await gateway.list(API.runs.list({ query: { status: 'held' } }));
      report(
        options,
        { items, runs },
        describeQueue(items),
        section(
          'Held runs, each answered as a whole. Begin with "outlay run show ID".',
          runs.length > 0 ? describeRuns(runs) : [],
        ),
      );
    });
  withGatewayOptions(approval.command('show <id>'))
    .description('show why a payment is held, the payments that it resembles, and its evidence')
    .action(async (id: string, options: GatewayOptions) => {
      const gateway = Gateway.from(options);
      const payment = await gateway.send(API.payments.get({ id }));
      const text = await gateway.send(API.payments.text({ id }));
      report(options, { ...payment, text }, describeHold(payment, text));
    });
  for (const answer of ['approve', 'reject'] as const) {
    withGatewayOptions(approval.command(`${answer} <id>`))
      .description(`${answer} a held payment; "outlay approval show" says why it is held`)
      .option('--note <text>', 'kept in the ledger')
      .action(async (id: string, options: GatewayOptions & { note?: string }) => {
        const payment = await Gateway.from(options).send(
          API.payments[answer]({ id, body: { note: options.note } }),
        );
        const date = payment.status === 'scheduled' && payment.payAt ? ` for ${payment.payAt}` : '';
        report(options, payment, `${id} is ${payment.status}${date}, with ${progressOf(payment)} approvals.`);
      });
  }
}
