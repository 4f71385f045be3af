import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { stopRequested } from '../signals.js';
import { printError, printJson, type JsonOption } from '../terminal.js';

const INTERRUPTED = 130;

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description('play the demo in a temporary folder, and exit')
    .option('--json', 'print JSON')
    .action(demo);
}

async function demo(options: JsonOption): Promise<void> {
  if (!options.json) printError('Starting five services and a PayPal simulator...');
  const { DataFolder } = await import('../local/data-folder.js');
  const { LocalOutlay } = await import('../local/local-outlay.js');
  const { playDemo } = await import('../demo/play.js');
  const path = mkdtempSync(join(tmpdir(), 'outlay-demo-'));
  process.on('exit', () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  void stopRequested().then(() => process.exit(INTERRUPTED));
  // No settings: the demo must never reach a database or a PayPal account that the shell happens to name.
  const outlay = new LocalOutlay(new DataFolder(path, {}));
  try {
    const { scenes } = await playDemo(await outlay.start(0), options);
    if (options.json) printJson({ scenes });
  } finally {
    await outlay.stop();
  }
}
