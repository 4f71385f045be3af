import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { SERVICES } from '#contracts';
import { verifierKeyOf } from '#ledger-proofs';
import { generateSigningKeyPem, readSigningKey, type SigningKey } from '#signing';
import { OUTLAY_BIN, removeFolder, scratchFolder, until } from '#testing';
import { elapsedMs, interleave, showRatio, showResult, showSamples } from '../figures.js';
import { cpuSeconds, peakMegabytes } from '../gauges.js';
import { ORIGIN, paidHistory } from '../paid-history.js';
import { agentTarget, drive } from '../load.js';
import { deploy, SMALL_YOUNG_HEAP, type Measure } from '../rig.js';

const MAX_ROUNDS = 3;
const EVENTS_A_PAYMENT = 5;

interface Run {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

/** Runs a Node program that must succeed. */
async function runWatched(args: readonly string[]): Promise<Run> {
  const child = spawn(process.execPath, args, { stdio: 'ignore' });
  const used = { cpuSeconds: 0, megabytes: 0 };
  const watch = setInterval(() => {
    used.megabytes = peakMegabytes(child.pid) || used.megabytes;
    used.cpuSeconds = cpuSeconds(child.pid);
  }, 100);
  const ms = await elapsedMs(() => once(child, 'exit').finally(() => clearInterval(watch)));
  if (child.exitCode !== 0) throw new Error(`${args.join(' ')} ended with ${child.exitCode}`);
  return { ...used, seconds: ms / 1_000 };
}

export const offlineCheck: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd);
  await drive(await agentTarget(outlay, 1), { connections: 1, requests: 1 });
  const { realExport, paymentId } = await until(async () => {
    const { body } = await outlay.admin.get<string>('/v1/ledger/export');
    const id = /(?<="paymentId":")[^"]+/.exec(body)?.[0] ?? 'no payment';
    const events = body.split('\n').filter((line) => line.includes(id));
    return events.length >= EVENTS_A_PAYMENT && { realExport: body, paymentId: id };
  });
  await Promise.all(outlay.replicas.map((replica) => replica.kill()));
  const folder = scratchFolder('export');
  atEnd(() => removeFolder(folder));
  const [file, records] = [join(folder, 'ledger.jsonl'), Math.round(1_000_000 * rig.scale)];
  const keys = new Map<string, SigningKey>(
    SERVICES.map((name) => [name, readSigningKey(generateSigningKeyPem())]),
  );
  const keyOf = (service: string): SigningKey => keys.get(service) as SigningKey;
  await pipeline(
    paidHistory(realExport, paymentId, records, keyOf),
    createWriteStream(file, { highWaterMark: 1 << 20 }),
  );

  const chainRuns: Run[] = [];
  const verify = [OUTLAY_BIN, 'verify', file, '--key', verifierKeyOf(ORIGIN, keyOf('ledger').publicJwk)];
  const reader = fileURLToPath(new URL('../baselines/read-parse-hash.js', import.meta.url));
  const rates = await interleave(Math.min(rig.rounds, MAX_ROUNDS), {
    'read, parse and hash': async () => records / (await runWatched([reader, file])).seconds,
    'outlay verify --chain-only': async () => {
      const run = await runWatched([...verify, '--chain-only']);
      chainRuns.push(run);
      return records / run.seconds;
    },
  });
  showSamples(rates, `records a second, of ${records}`);
  showRatio('against reading', rates['outlay verify --chain-only'], rates['read, parse and hash'], {
    atLeast: 1 / 3,
  });
  showResult(
    'the verifier at its peak',
    Math.max(...chainRuns.map((run) => run.megabytes)),
    { atMost: 300 },
    ' MB',
  );

  const whole = await runWatched([SMALL_YOUNG_HEAP, ...verify]);
  const cores = (whole.cpuSeconds / whole.seconds).toFixed(2);
  console.log(`  outlay verify, with signatures and money: ${whole.seconds.toFixed(1)} s, on ${cores} cores`);
  showResult('that verifier at its peak', whole.megabytes, { atMost: 300 }, ' MB');
};
