import { InvalidArgumentError, type Command } from 'commander';
import { accessFileIn, DEFAULT_DATA_FOLDER } from '../gateway.js';
import { shutDown, stopRequested } from '../signals.js';
import { report, type JsonOption } from '../terminal.js';

interface UpOptions extends JsonOption {
  readonly data: string;
  readonly port: number;
  readonly demo?: boolean;
}

function asPort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function addUp(program: Command): void {
  program
    .command('up')
    .description('run everything in one process, with the PayPal simulator')
    .option('--data <dir>', 'where keys and data are kept', DEFAULT_DATA_FOLDER)
    .option('--port <number>', "the gateway's port; 0 picks a free one", asPort, 8080)
    .option('--demo', 'play the demo on the first start')
    .option('--json', 'print JSON')
    .action(up);
}

async function up(options: UpOptions): Promise<void> {
  const { DataFolder } = await import('../local/data-folder.js');
  const { LocalOutlay } = await import('../local/local-outlay.js');
  const folder = new DataFolder(options.data, process.env);
  const outlay = new LocalOutlay(folder);
  const { url, simulatorUrl } = await outlay.start(options.port);
  const stopping = stopRequested();
  report(
    options,
    { url, simulatorUrl, accessFile: accessFileIn(folder.path) },
    `Outlay is running at ${url}`,
  );
  await stopping;
  await shutDown(() => outlay.stop());
}
