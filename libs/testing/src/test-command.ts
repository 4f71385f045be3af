import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lacksOnlySharedData, needsAmong } from './needs.js';
import { PROJECT_ROOT, removeFolder, scratchFolder } from './scratch.js';
import { startStack, type Server } from './servers/stack.js';

interface JestResults {
  readonly numPassedTests: number;
  readonly numFailedTests: number;
  readonly numPendingTests: number;
  readonly testResults: {
    assertionResults: { status: string; ancestorTitles: string[]; fullName: string }[];
  }[];
}

function announce(name: string, server: Server | string): string {
  console.log(typeof server === 'string' ? `${name}: none (${server})` : `${name}: from ${server.origin}`);
  return typeof server === 'string' ? '' : server.address;
}

/** Says which suites were skipped for want of something, and gives how many tests CI should have run. */
function reportSkips(results: JestResults): number {
  const pending = results.testResults
    .flatMap((file) => file.assertionResults)
    .filter(({ status }) => status === 'pending');
  const suites = new Set(pending.flatMap(({ ancestorTitles }) => needsAmong(ancestorTitles)));
  for (const suite of suites) console.log(`Skipped: ${suite}`);
  console.log(
    `${results.numPassedTests} passed, ${results.numFailedTests} failed, ${results.numPendingTests} skipped`,
  );
  return pending.filter(({ ancestorTitles }) => !lacksOnlySharedData(ancestorTitles)).length;
}

const [suite, ...jestArguments] = process.argv.slice(2);
const stack = await startStack();
const folder = scratchFolder('results');
const resultsFile = join(folder, 'results.json');
// Ctrl-C reaches Jest too; this process stays to stop the servers.
process.on('SIGINT', () => undefined);
try {
  const jest = [
    '--experimental-vm-modules',
    '--disable-warning=ExperimentalWarning',
    'node_modules/jest/bin/jest.js',
  ];
  const child = spawn(
    process.execPath,
    [...jest, '--json', `--outputFile=${resultsFile}`, ...jestArguments],
    {
      cwd: PROJECT_ROOT,
      stdio: 'inherit',
      env: {
        ...process.env,
        NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import=${new URL('short-lived.js', import.meta.url).href}`,
        OUTLAY_TEST_SUITE: suite,
        OUTLAY_TEST_DATABASE_URL: announce('Postgres', stack.postgres),
        OUTLAY_TEST_KAFKA_BROKERS: announce('Kafka', stack.kafka),
      },
    },
  );
  const [status] = (await once(child, 'exit')) as [number | null];
  const skipped = existsSync(resultsFile)
    ? reportSkips(JSON.parse(readFileSync(resultsFile, 'utf8')) as JestResults)
    : 0;
  const skipsFail = skipped > 0 && Boolean(process.env.CI);
  if (skipsFail) console.error('In CI a skipped test is a failure, unless it lacks only ../shared.');
  process.exitCode = status === 0 && !skipsFail ? 0 : 1;
} finally {
  removeFolder(folder);
  await stack.stop();
}
