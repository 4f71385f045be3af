import type { Command } from 'commander';
import { API } from '#api';
import type { DirectoryPayee, PayeeRequest, PayeeResults, PayeeStatus } from '#contracts';
import { UsageError } from '../failure.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeReading } from '../payees/import/import-text.js';
import { describeApproved, describePayee, describePayees, describeStop } from '../payees/payee-text.js';
import { describeRecall } from '../payments/stop-text.js';
import { progressLine, report } from '../terminal.js';

type Options<More> = GatewayOptions & Partial<More>;
type ApproveOptions = Options<
  Record<'all' | 'includeAgents', boolean> & Record<'group' | 'askedBy' | 'account' | 'note', string>
>;
type Results = PayeeResults['items'];

const IN_ONE_CALL = 500;
const REFUSALS_SHOWN = 50;
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addPayee(program: Command): void {
  const payee = program.command('payee').description('keep the directory of payees');
  withGatewayOptions(payee.command('add <id> <name> <account>'))
    .description('ask for a payee, or for a change to one')
    .requiredOption('--group <name>', 'can be repeated', collect)
    .option('--rail <rail>', 'payout or order', 'payout')
    .option('--reasoning <text>')
    .action(
      async (
        id: string,
        name: string,
        account: string,
        options: Options<{ group: string[]; rail: PayeeRequest['rail']; reasoning: string }>,
      ) => {
        const { group: groups = [], rail = 'payout', reasoning } = options;
        const body = { id, name, account, rail, groups, reasoning };
        show(await Gateway.from(options).send(API.payees.ask({ body })), options);
      },
    );
  withGatewayOptions(payee.command('import <file>'))
    .description(
      'ask for the payees in a CSV or xlsx file with the columns name and account, and optionally id, rail and groups',
    )
    .option('--group <name>', 'for rows that have no group; can be repeated', collect)
    .option(
      '--column <field=heading>',
      'the column to read a field from, such as account="PayPal Address"; can be repeated',
      collect,
    )
    .action(importFile);
  withGatewayOptions(payee.command('list'))
    .description('list payees')
    .option('--status <status>', 'pending, approved, rejected or suspended')
    .option('--group <name>')
    .option('--search <text>', 'a part of the id or the name')
    .action(async (options: Options<{ status: PayeeStatus; group: string; search: string }>) => {
      const { status, group, search } = options;
      const items = await Gateway.from(options).list(API.payees.list({ query: { status, group, search } }));
      report(options, { items }, describePayees(items));
    });
  withGatewayOptions(payee.command('show <id>'))
    .description('show a payee, with an open request beside what is in force')
    .action(async (id: string, options: GatewayOptions) =>
      show(await Gateway.from(options).send(API.payees.get({ id })), options),
    );
  withGatewayOptions(payee.command('approve [ids...]'))
    .description('approve open requests; one with cautions only by itself, with --account')
    .option('--all', "every open request of a person's that needs no look of its own")
    .option('--include-agents', "with --all: agents' requests too")
    .option('--group <name>', 'with --all: only those in this group')
    .option('--asked-by <name>', 'with --all: only those that this person or agent asked for')
    .option('--account <account>', 'the requested account, as you have confirmed it')
    .option('--note <text>', 'kept in the ledger')
    .action(approve);
  withGatewayOptions(payee.command('reject <id>'))
    .description('reject an open request')
    .option('--note <text>', 'kept in the ledger')
    .action(async (id: string, options: Options<{ note: string }>) =>
      show(
        await Gateway.from(options).send(API.payees.reject({ id, body: { note: options.note } })),
        options,
      ),
    );
  withGatewayOptions(payee.command('suspend <id>'))
    .description("stop paying a payee's account at once, under every mandate")
    .option('--reason <text>', 'kept in the ledger')
    .action(async (id: string, options: Options<{ reason: string }>) => {
      const stopped = await Gateway.from(options).send(
        API.payees.suspend({ id, body: { reason: options.reason } }),
      );
      report(
        options,
        stopped,
        `${id} is suspended.`,
        describeStop(stopped.suspension?.accounts ?? []),
        describeRecall(stopped),
      );
    });
}

function show(payee: DirectoryPayee, options: GatewayOptions): void {
  report(options, payee, describePayee(payee));
}

async function inCalls<Item>(
  what: string,
  items: readonly Item[],
  call: (some: Item[]) => Promise<PayeeResults>,
): Promise<Results> {
  const results: Results = [];
  const progress = items.length > IN_ONE_CALL ? progressLine(what) : undefined;
  for (let at = 0; at < items.length; at += IN_ONE_CALL) {
    results.push(...(await call(items.slice(at, at + IN_ONE_CALL))).items);
    progress?.update(results.length, items.length);
  }
  progress?.end();
  return results;
}

function reportResults(
  options: GatewayOptions,
  items: Results,
  words: Partial<Record<Results[number]['result'], string>>,
  { before = [], after = [], json = { items } }: { before?: string[]; after?: string[]; json?: object } = {},
): void {
  const refused = items.filter(({ result }) => result === 'refused');
  const counts = Object.entries(words).map(
    ([kind, word]) => `${items.filter(({ result }) => result === kind).length} ${word}`,
  );
  report(
    options,
    json,
    before,
    `${counts.join(', ')}, ${refused.length} refused.`,
    refused.slice(0, REFUSALS_SHOWN).map(({ id, detail }) => `${id}: ${detail}`),
    after,
  );
  if (refused.length > 0) process.exitCode = 1;
}

async function importFile(
  file: string,
  options: Options<Record<'group' | 'column', string[]>>,
): Promise<void> {
  const { readPayeeFile } = await import('../payees/import/payee-file.js');
  const gateway = Gateway.from(options);
  const { payees: all, ...reading } = await readPayeeFile(file, options.group ?? [], options.column ?? []);
  const items = await inCalls('Asking', all, (payees) =>
    gateway.send(API.payees.import({ body: { payees } })),
  );
  reportResults(
    options,
    items,
    {
      requested: 'new payees wait for approval',
      change_requested: 'changes wait for approval',
      unchanged: 'unchanged',
    },
    { before: describeReading(reading), json: { items, ...reading } },
  );
}

async function approve(ids: string[], options: ApproveOptions): Promise<void> {
  const { all = false, account, note } = options;
  const [only] = ids;
  if (all === (only !== undefined)) throw new UsageError('Give the ids of payees, or --all.');
  if (account !== undefined && ids.length !== 1) throw new UsageError('--account goes with one id.');
  const gateway = Gateway.from(options);
  if (only !== undefined && ids.length === 1) {
    const open = await gateway.send(API.payees.get({ id: only }));
    if (account === undefined ? open.cautions.length > 0 : account !== open.account)
      throw new UsageError(
        [...describePayee(open), 'To approve it, give the requested account with --account.'].join('\n'),
      );
    const body = { note, version: open.version };
    return show(await gateway.send(API.payees.approve({ id: only, body })), options);
  }
  if (all) return approveAll(gateway, options);
  const items = await inCalls('Approving', ids, (some) =>
    gateway.send(API.payees.approveMany({ body: { ids: some, note } })),
  );
  reportResults(options, items, { approved: 'approved' });
}

/** Naming an agent with --asked-by asks for its requests. The versions make sure that what is printed is what was approved. */
async function approveAll(gateway: Gateway, options: ApproveOptions): Promise<void> {
  const { group, askedBy, includeAgents = false, note } = options;
  const pending = await gateway.list(API.payees.list({ query: { status: 'pending', group } }));
  const open = pending.filter((each) => askedBy === undefined || each.askedBy.name === askedBy);
  const isWanted = (each: DirectoryPayee): boolean =>
    includeAgents || askedBy !== undefined || each.askedBy.role !== 'agent';
  const wanted = open.filter(isWanted);
  const leftOut = open.filter((each) => !isWanted(each)).map(({ id }) => id);
  const items = await inCalls('Approving', wanted, (some) => {
    const body = {
      ids: some.map(({ id }) => id),
      versions: some.map(({ version }) => version),
      routineOnly: true,
      note,
    };
    return gateway.send(API.payees.approveMany({ body }));
  });
  const named = items.map((item, nth) => ({
    ...item,
    name: wanted[nth]?.name,
    account: wanted[nth]?.account,
  }));
  reportResults(
    options,
    items,
    { approved: 'approved' },
    {
      json: { items: named, leftOut },
      before: describeApproved(wanted.filter((_each, nth) => items[nth]?.result === 'approved')),
      after:
        leftOut.length === 0
          ? []
          : [
              `${leftOut.length} that agents asked for ${leftOut.length === 1 ? 'was' : 'were'} left out. See "outlay payee list --status pending", or add --include-agents.`,
            ],
    },
  );
}
