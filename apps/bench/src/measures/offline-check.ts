import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import {
  FIRST_LINK,
  Frontier,
  leafHash,
  signCheckpoint,
  toExportEnd,
  toRecord,
  verifierKeyOf,
} from '#ledger-proofs';
import {
  fromCompactJws,
  generateSigningKeyPem,
  readSigningKey,
  type SignedText,
  type SigningKey,
} from '#signing';
import { OUTLAY_BIN, removeFolder, scratchFolder } from '#testing';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { deploy, type Measure } from '../rig.js';

const ORIGIN = 'outlay/bench';
const MAX_ROUNDS = 3;

/** One real decision over and over: the chain and the tree are real, and do not look inside a record. */
function* exportOf(decision: SignedText, records: number, key: SigningKey): Generator<string> {
  const tree = new Frontier();
  let link = FIRST_LINK;
  for (let index = 0; index < records; index++) {
    const record = toRecord(decision, index, link);
    tree.append((link = leafHash(record)));
    yield `${record}\n`;
  }
  yield `${toExportEnd({ checkpoint: signCheckpoint({ origin: ORIGIN, size: records, root: tree.root() }, [key.privateKey]), last: link })}\n`;
}

/** Runs a Node program that must succeed, and gives its peak memory. */
async function runWatched(args: readonly string[]): Promise<number> {
  const child = spawn(process.execPath, args, { stdio: 'ignore' });
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = peakMegabytes(child.pid) || megabytes), 100);
  const [status] = (await once(child, 'exit').finally(() => clearInterval(watch))) as [number];
  if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}`);
  return megabytes;
}

export const offlineCheck: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd);
  const decision = fromCompactJws((await (await outlay.newAgent()).pay('6.40')).body.receipt) as SignedText;
  await Promise.all(outlay.replicas.map((replica) => replica.kill()));
  const folder = scratchFolder('export');
  atEnd(() => removeFolder(folder));
  const [file, records, key] = [
    join(folder, 'ledger.jsonl'),
    Math.round(1_000_000 * rig.scale),
    readSigningKey(generateSigningKeyPem()),
  ];
  await pipeline(exportOf(decision, records, key), createWriteStream(file, { highWaterMark: 1 << 20 }));

  const peaks: number[] = [];
  const rateOf = async (work: () => Promise<unknown>): Promise<number> =>
    (1_000 * records) / (await elapsedMs(work));
  const verify = [OUTLAY_BIN, 'verify', file, '--key', verifierKeyOf(ORIGIN, key.publicJwk), '--chain-only'];
  const rates = await interleave(Math.min(rig.rounds, MAX_ROUNDS), {
    'read, parse and hash': () =>
      rateOf(() =>
        runWatched([fileURLToPath(new URL('../baselines/read-parse-hash.js', import.meta.url)), file]),
      ),
    'outlay verify --chain-only': () => rateOf(async () => peaks.push(await runWatched(verify))),
  });
  showSamples(rates, `records a second, of ${records}`);
  showRatio('against reading', rates['outlay verify --chain-only'], rates['read, parse and hash'], {
    atLeast: 1 / 3,
  });
  showResult('the verifier at its peak', Math.max(...peaks), { atMost: 300 }, ' MB');
};
