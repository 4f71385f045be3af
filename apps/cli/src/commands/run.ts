import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { API } from '#api';
import type { PaymentStatus, RunStatus } from '#contracts';
import { saveAnswer, writePrivateFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeRecall } from '../payments/stop-text.js';
import { formatOf } from '../reconcile/download.js';
import { approveRun, readLines } from '../runs/answers.js';
import type { CreateOptions } from '../runs/create.js';
import { followAndReport, readSeconds, whileDeciding, type FollowOptions } from '../runs/follow.js';
import { describeItems, describeRun, describeRuns, headlineOf } from '../runs/run-text.js';
import { report } from '../terminal.js';

type NoteOptions = GatewayOptions & { note?: string };
type PageOptions = GatewayOptions & { limit?: string; cursor?: string; all?: boolean };

const WAIT_SECONDS = 3_600;

const withNote = (command: Command): Command =>
  withGatewayOptions(command).option('--note <text>', 'kept in the ledger');

const withWait = (command: Command): Command =>
  command.option(
    '--wait <seconds>',
    'how long to follow it while it is being paid; 0 returns at once',
    readSeconds,
    WAIT_SECONDS,
  );

export function addRun(program: Command): void {
  const run = program
    .command('run')
    .description('pay many payees as one run: propose, review, approve, watch and stop it');
  addProposing(run);
  addReading(run);
  addAnswers(run);
  addEndings(run);
}

function addProposing(run: Command): void {
  withWait(withGatewayOptions(run.command('create <file>')))
    .description(
      "propose the rows of a CSV or xlsx file with the agent's key; exits with 1 if one is not paid",
    )
    .requiredOption('--mandate <id>', 'an id or a name')
    .option('--name <name>', "used once under a mandate; the file's name by default")
    .option('--currency <code>', "the mandate's by default")
    .option('--audience <name>', 'needed if the mandate has several')
    .option('--intent <name>', 'needed if the mandate has several')
    .option('--pay-at <date>', "a day in the mandate's zone, or a time with a zone, within a year")
    .option('--dry-run', 'judge it, and reserve nothing; people may do this too')
    .option(
      '--column <field=heading>',
      'the column for payee, name, amount, invoice, memo, captureId, currency or metadata.KEY; may be repeated',
      (choice: string, earlier: string[] = []) => [...earlier, choice],
    )
    .option('--sheet <name>', 'needed if several sheets list payments')
    .option('--idempotency-key <key>', 'by default made from the mandate, the name and the rows')
    .action(async (file: string, options: CreateOptions) =>
      (await import('../runs/create.js')).createRun(file, options),
    );
  withWait(withGatewayOptions(run.command('retry <id>')))
    .description('propose the items that failed, came back or were stopped, as a new run')
    .option('--idempotency-key <key>', 'gives the same retry when it is sent again')
    .action(async (id: string, options: FollowOptions & { idempotencyKey?: string }) => {
      const gateway = Gateway.from(options);
      const call = API.runs.retry({
        id,
        headers: { 'Idempotency-Key': options.idempotencyKey ?? randomUUID() },
      });
      const { reply } = await whileDeciding(
        gateway,
        {},
        ({ retryOf }) => retryOf === id,
        gateway.sendAndRepeat(call),
      );
      await followAndReport(gateway, reply, options);
    });
}

function addReading(run: Command): void {
  withGatewayOptions(run.command('list'))
    .description('list runs, newest first')
    .option('--status <status>', 'such as held, scheduled, paying or completed')
    .option('--agent <name>')
    .option('--mandate <id>', 'an id or a name, with all its versions and tasks')
    .option('--limit <count>', 'on a page; 50 by default')
    .option('--cursor <cursor>', 'go on after an earlier page')
    .option('--all', 'every page')
    .action(async (options: PageOptions & { status?: RunStatus; agent?: string; mandate?: string }) => {
      const { status, agent, mandate: mandateId, limit, cursor } = options;
      const gateway = Gateway.from(options);
      const call = API.runs.list({ query: { status, agent, mandateId, limit, cursor } });
      const page = options.all ? { items: await gateway.list(call), next: null } : await gateway.send(call);
      report(
        options,
        page,
        page.items.length > 0 ? describeRuns(page.items) : ['No run matches.'],
        page.next === null ? [] : [`There are more. Add --cursor ${page.next} or --all.`],
      );
    });
  withGatewayOptions(run.command('show <id>'))
    .description('show how a run stands, and what an approver should look at')
    .action(async (id: string, options: GatewayOptions) => {
      const found = await Gateway.from(options).send(API.runs.get({ id }));
      report(options, found, describeRun(found));
    });
  withGatewayOptions(run.command('items <id>'))
    .description("list all of a run's items, by line")
    .option('--status <status>', 'such as denied, failed, pending or paid')
    .action(async (id: string, options: GatewayOptions & { status?: PaymentStatus }) => {
      const items = await Gateway.from(options).list(
        API.runs.items({ id, query: { status: options.status } }),
      );
      report(options, { items }, items.length > 0 ? describeItems(items) : ['No item matches.']);
    });
  withWait(withGatewayOptions(run.command('watch <id>')))
    .description('follow a run while it is decided or paid; exits with 1 if an item is not paid')
    .action(async (id: string, options: FollowOptions) => {
      const gateway = Gateway.from(options);
      await followAndReport(
        gateway,
        await gateway.send(API.runs.get({ id, query: { review: 'false' } })),
        options,
      );
    });
  withGatewayOptions(run.command('results <id>'))
    .description('save what became of each item')
    .requiredOption('--out <file>', 'ending in .csv, .xlsx or .json')
    .action(saveResults);
}

async function saveResults(id: string, options: GatewayOptions & { out: string }): Promise<void> {
  const { out } = options;
  const [format, gateway] = [formatOf(out), Gateway.from(options)];
  if (format === 'json')
    writePrivateFile(out, JSON.stringify({ items: await gateway.list(API.runs.items({ id })) }));
  else await saveAnswer(out, await gateway.open(API.runs.results({ id, query: { format } })));
  report(options, { file: out }, `Wrote ${out}.`);
}

function addAnswers(run: Command): void {
  withNote(run.command('strike <id> <lines...>'))
    .description('strike lines, such as 3 7-9, out of a held run before its first approval')
    .action(async (id: string, lines: string[], options: NoteOptions) => {
      const body = { lines: readLines(lines), note: options.note };
      const struck = await Gateway.from(options).send(API.runs.strike({ id, body }));
      report(options, struck, describeRun(struck));
    });
  withWait(withNote(run.command('approve <id>')))
    .description('print the review of a held run, approve exactly those items, and follow their payment')
    .option('--items-hash <hash>', 'from "outlay run show"; refuses if the items have changed since')
    .option('--confirm-shortfall', "approve it although PayPal's balance does not cover it")
    .option('--yes', 'do not ask at a terminal')
    .action(approveRun);
  withNote(run.command('reject <id>'))
    .description('reject a held run, and free its budget')
    .action(async (id: string, options: NoteOptions) => {
      const rejected = await Gateway.from(options).send(
        API.runs.reject({ id, body: { note: options.note } }),
      );
      report(options, rejected, headlineOf(rejected));
    });
}

function addEndings(run: Command): void {
  withNote(run.command('stop <id>'))
    .description('end every item that is unsent')
    .action(async (id: string, options: NoteOptions) => {
      const { reply } = await Gateway.from(options).sendAndRepeat(
        API.runs.stop({ id, body: { note: options.note } }),
      );
      report(options, reply, headlineOf(reply), describeRecall(reply));
    });
  withNote(run.command('take-back <id>'))
    .description('take back the payouts that nobody has claimed; exits with 1 if some are left')
    .action(async (id: string, options: NoteOptions) => {
      const result = await Gateway.from(options).send(
        API.runs.takeBack({ id, body: { note: options.note } }),
      );
      if (result.failures.length + result.remainingCount > 0) process.exitCode = 1;
      report(
        options,
        result,
        result.message,
        result.failures.map(({ line, id, message }) => `Line ${line}, ${id}: ${message}`),
      );
    });
}
