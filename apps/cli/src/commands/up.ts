import { InvalidArgumentError, type Command } from 'commander';
import { UsageError } from '../failure.js';
import { accessFileIn, DEFAULT_DATA_FOLDER, type Access } from '../gateway.js';
import type { DataFolder } from '../local/data-folder.js';
import { shutDown, stopRequested } from '../signals.js';
import { printError, report, type JsonOption } from '../terminal.js';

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
  if (!options.json) printError('Starting five services...');
  const { DataFolder } = await import('../local/data-folder.js');
  const { LocalOutlay } = await import('../local/local-outlay.js');
  const folder = new DataFolder(options.data, process.env);
  if (options.demo && folder.identity.paypalEnvironment !== 'simulator') {
    throw new UsageError('The demo makes payments, so it runs only against the simulator. Leave out --demo.');
  }
  const outlay = new LocalOutlay(folder);
  const access = await outlay.start(options.port);
  const stopping = stopRequested();
  try {
    await announce(folder, access, options);
  } catch (error) {
    await outlay.stop();
    throw error;
  }
  await stopping;
  await shutDown(() => outlay.stop());
}

async function announce(folder: DataFolder, access: Access, options: UpOptions): Promise<void> {
  const { curlLine, playDemo } = await import('../demo/play.js');
  if (options.demo && !folder.remembered.demoAgent)
    folder.remember({ demoAgent: (await playDemo(access, options)).agent });
  const { url, simulatorUrl, adminKey } = access;
  const { demoAgent } = folder.remembered;
  const accessFile = accessFileIn(folder.path);
  // Elsewhere the output may be a log, which is no place for a key.
  const showsKeys = options.demo ?? process.stdout.isTTY;
  report(
    options,
    { url, simulatorUrl, accessFile },
    `Outlay is running at ${url}. Ctrl-C stops it; its data stays in ${folder.path}.`,
    `  Console    ${url}/${showsKeys ? `#key=${adminKey}` : ''}`,
    `  API docs   ${url}/docs`,
    `  Admin key  in ${accessFile}`,
    ...(folder.identity.database === 'pglite'
      ? ['The embedded database is for trials: a power cut can lose or damage its data.']
      : []),
    ...(demoAgent && showsKeys ? ['', "Pay as the demo's agent:", curlLine(url, demoAgent)] : []),
  );
}
