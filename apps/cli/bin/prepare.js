// Installs and builds what a checkout lacks. It is JavaScript because it runs before there is a compiler.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('../../..', import.meta.url)));

const manifestIn = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));

function isInstalled([name, version]) {
  const folder = `node_modules/${name}`;
  return existsSync(`${folder}/package.json`) && manifestIn(folder).version === version;
}

function node(...args) {
  // To standard error, so that a command's own output can be piped.
  const { status } = spawnSync(process.execPath, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const { dependencies, devDependencies } = manifestIn('.');
if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error('Installing dependencies...');
  // The first three undo what a global install from git passes down.
  const flags = ['--global=false', '--location=project', '--prefix=.', '--include=dev', '--ignore-scripts'];
  node(process.env.npm_execpath, 'ci', ...flags, '--no-audit', '--no-fund', '--loglevel=error');
}
if (process.argv.includes('--install-only')) process.exit(0);
if (!existsSync('apps/cli/dist')) console.error('Building...');
node('apps/cli/bin/transpile.js');
// The package needs the client's declarations. Running Outlay needs none.
if (!process.argv.includes('--no-types'))
  node('node_modules/typescript/bin/tsc', '-b', 'libs/client', '--emitDeclarationOnly');

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [
  folder,
  ...readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
];
const { references } = JSON.parse(readFileSync('apps/console/tsconfig.json', 'utf8'));
const consoleLibraries = references.map(({ path }) => `apps/console/${path}/src`);
const consoleSources = [
  ...['apps/console/src', ...consoleLibraries, 'libs/contracts/templates'].flatMap(within),
  'apps/console/index.html',
  'apps/console/vite.config.js',
  'package.json',
];
const consoleBuiltAt = changedAt('apps/console/dist/index.html');
if (consoleSources.some((path) => changedAt(path) > consoleBuiltAt))
  node('node_modules/vite/bin/vite.js', 'build', 'apps/console', '--logLevel', 'warn');
