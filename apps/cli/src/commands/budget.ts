import type { Command } from 'commander';
import { API } from '#api';
import type { SharedBudget } from '#contracts';
import { describeLimit, describeUsage } from '#words';
import { readTextFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table } from '../terminal.js';

export function addBudget(program: Command): void {
  const budget = program.command('budget').description('set and read budgets that several mandates share');
  withGatewayOptions(budget.command('set <file>'))
    .description('create a budget from JSON or YAML, or replace its limits')
    .action(async (file: string, options: GatewayOptions) => {
      const { parseBudget } = await import('../terms-file.js');
      const gateway = Gateway.from(options);
      show(await gateway.send(API.budgets.set({ body: parseBudget(readTextFile(file), file) })), options);
    });
  withGatewayOptions(budget.command('list'))
    .description('list budgets')
    .action(async (options: GatewayOptions) => {
      const items = await Gateway.from(options).list(API.budgets.list());
      const rows = items.map(({ name, currency, limitUsage }) => [
        name,
        limitUsage.map((limit) => describeUsage(limit, currency)).join('; '),
      ]);
      report(options, { items }, table([['NAME', 'USED'], ...rows]));
    });
  withGatewayOptions(budget.command('show <name>'))
    .description('show its use by agent')
    .action(async (name: string, options: GatewayOptions) =>
      show(await Gateway.from(options).send(API.budgets.get({ name })), options),
    );
}

function show(budget: SharedBudget, options: GatewayOptions): void {
  const { name, version, currency, setBy, limits, limitUsage } = budget;
  const rows = [
    ['Budget', `${name}, version ${version}, set by ${setBy.name}`],
    ...limitUsage.flatMap((limit) => [
      ['Limit', describeUsage(limit, currency)],
      ...(limit.byAgent ?? []).map(({ agent, usedAmount, usedCount }) => [
        '',
        `  ${agent}: ${usedAmount} in ${usedCount} payments`,
      ]),
    ]),
    ...limits.filter(({ per }) => per).map((limit) => ['Limit', describeLimit(limit, currency)]),
  ];
  report(options, budget, table(rows));
}
