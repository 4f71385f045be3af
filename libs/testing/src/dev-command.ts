import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { OUTLAY_BIN } from './outlay/command.js';
import { PROJECT_ROOT } from './scratch.js';

const TSC = ['node_modules/typescript/bin/tsc', '-b', 'apps/cli', '--watch', '--preserveWatchOutput'];
const VITE = ['node_modules/vite/bin/vite.js', 'build', 'apps/console', '--watch', '--logLevel', 'warn'];

const compiler = spawn(process.execPath, TSC, { cwd: PROJECT_ROOT, stdio: ['ignore', 'pipe', 'inherit'] });
const bundler = spawn(process.execPath, VITE, { cwd: PROJECT_ROOT, stdio: ['ignore', 'inherit', 'inherit'] });
let outlay: ChildProcess | undefined;

async function stop(child: ChildProcess | undefined): Promise<void> {
  if (child?.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => compiler.kill());

// `node --watch` would restart at the first file written, when the other projects are not compiled yet.
for await (const line of createInterface(compiler.stdout)) {
  console.log(line);
  if (!line.includes('Found 0 errors')) continue;
  await stop(outlay);
  outlay = spawn(process.execPath, [OUTLAY_BIN, 'up', ...process.argv.slice(2)], { stdio: 'inherit' });
}
await Promise.all([stop(outlay), stop(bundler)]);
