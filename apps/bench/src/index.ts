import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { queryOnce, startStack } from '#testing';
import { watchHost } from './figures.js';
import { againstRelease2 } from './measures/against-release-2.js';
import { decisions } from './measures/decisions.js';
import { directory } from './measures/directory.js';
import { documents } from './measures/documents.js';
import { historySize } from './measures/history-size.js';
import { journal } from './measures/journal.js';
import { ledgerAppends } from './measures/ledger-appends.js';
import { noisyCaller } from './measures/noisy-caller.js';
import { offlineCheck } from './measures/offline-check.js';
import { payouts } from './measures/payouts.js';
import { paypalFront } from './measures/paypal-front.js';
import { runs } from './measures/runs.js';
import { spend } from './measures/spend.js';
import { statements } from './measures/statements.js';
import { storage } from './measures/storage.js';
import { wholeSystem } from './measures/whole-system.js';
import { addressesOf, type Measure } from './rig.js';

const MEASURES: Readonly<Record<string, Measure>> = {
  payouts,
  runs,
  decisions,
  'paypal-front': paypalFront,
  'release-2': againstRelease2,
  'whole-system': wholeSystem,
  storage,
  'noisy-caller': noisyCaller,
  directory,
  'ledger-appends': ledgerAppends,
  'offline-check': offlineCheck,
  'history-size': historySize,
  statements,
  journal,
  spend,
  // Last, since PDF.js has this process's built-in objects patched.
  documents,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, scale: { type: 'string', default: '1' } },
});
const [rounds, scale] = [Number(values.rounds), Number(values.scale)];
if (!(rounds >= 1 && scale > 0) || positionals.some((name) => !(name in MEASURES))) {
  console.error(`npm run bench -- [--rounds N] [--scale FRACTION] [${Object.keys(MEASURES).join('] [')}]`);
  process.exit(2);
}

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
const stack = await startStack();
try {
  const rig = { ...addressesOf(stack), rounds, scale };
  const [postgres] = await queryOnce<Record<string, string>>(
    rig.postgresUrl,
    `SELECT current_setting('server_version') AS version, current_setting('fsync') AS fsync`,
  );
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}; Node ${process.version}; Postgres ${postgres?.version}, fsync ${postgres?.fsync}`,
  );
  console.log(`Medians of ${rounds} interleaved rounds, with the least and the most`);
  for (const [name, measure] of Object.entries(MEASURES)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    console.log(`\n${name}`);
    const cleanUps: (() => unknown)[] = [];
    const hostShare = watchHost();
    try {
      await measure(rig, (cleanUp) => cleanUps.unshift(cleanUp));
      console.log(`  the host took ${Math.round(100 * hostShare())}% of the CPU`);
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
    }
  }
} finally {
  await stack.stop();
}
