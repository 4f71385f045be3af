import { Option, type Command } from 'commander';
import { API } from '#api';
import { describeLifted, describeWaiting } from '#words';
import { UsageError } from '../failure.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describePayments, describeRecall } from '../payments/stop-text.js';
import { report } from '../terminal.js';

type Options = GatewayOptions & { reason?: string; release?: boolean; drop?: boolean };

const SHOWN = 20;

export function addFreeze(program: Command): void {
  withGatewayOptions(program.command('freeze'))
    .description('refuse every proposal, and send no approved payment, until an admin lifts the freeze')
    .option('--reason <text>', 'kept in the ledger')
    .action(async (options: Options) => {
      const frozen = await Gateway.from(options).send(
        API.freeze.freeze({ body: { reason: options.reason } }),
      );
      report(options, frozen, 'All spending is frozen.', describeRecall(frozen));
    });
  withGatewayOptions(program.command('unfreeze'))
    .description('lift the freeze; if payments wait, it shows them and needs --release or --drop')
    .addOption(new Option('--release', 'send the payments that wait').conflicts('drop'))
    .option('--drop', 'end the payments that wait, and free their budget')
    .option('--reason <text>', 'kept in the ledger')
    .action(unfreeze);
}

async function unfreeze(options: Options): Promise<void> {
  const gateway = Gateway.from(options);
  const before = await gateway.send(API.freeze.read());
  if (before.waiting.count > 0 && !options.release && !options.drop) {
    const { items } = await gateway.send(API.payments.list({ query: { waiting: 'true', limit: SHOWN } }));
    report(
      options,
      before,
      `${describeWaiting(before.waiting)}.`,
      describePayments(items),
      before.waiting.count > items.length ? ['"outlay payment list --waiting --all" shows the rest.'] : [],
    );
    throw new UsageError(
      'Spending is still frozen. Say what becomes of the payments with --release or --drop.',
    );
  }
  const body = { reason: options.reason, waiting: options.drop ? 'drop' : 'release' } as const;
  const after = await gateway.send(API.freeze.unfreeze({ body }));
  report(
    options,
    after,
    before.frozen ? `The freeze is lifted. ${describeLifted(after.lifted)}` : 'Spending was not frozen.',
  );
}
