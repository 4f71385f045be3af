import type { KeyObject } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { confirmed, rawKeyOf, type SignedText } from './signature.js';

/** The text, the key's id, the signature and the key in base64. Strings are the cheapest to pass to a thread. */
export type Claim = readonly [string, string, string, string];

interface Thread {
  readonly worker: Worker;
  /** Takes the answers, which come in the order of the questions. */
  readonly waiting: ((verdicts: readonly boolean[]) => void)[];
}

/** The thread that asks has a core's work of its own, and cannot keep more than two busy. Each takes about 18 MB. */
const MAX_THREADS = Math.min(availableParallelism() - 1, 2);
/** Fewer are not worth the passing, or a thread's memory. */
const MIN_CLAIMS = 16;
const IDLE_MS = 30_000;

const threads = new Set<Thread>();
let canUseThreads = MAX_THREADS > 0;

function startThread(): Thread {
  // This path also leads from the source, which tests run, to the build.
  const worker = new Worker(new URL('../dist/check-ahead.thread.js', import.meta.url), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  });
  const waiting: Thread['waiting'] = [];
  const thread = { worker, waiting };
  const idle = setTimeout(() => {
    if (waiting.length === 0 && threads.delete(thread)) void worker.terminate();
  }, IDLE_MS).unref();
  worker.on('message', (verdicts: boolean[]) => {
    waiting.shift()?.(verdicts);
    idle.refresh();
    if (waiting.length === 0) worker.unref();
  });
  worker.on('error', giveUpThreads).on('exit', () => {
    threads.delete(thread);
    for (const answer of waiting) answer([]);
  });
  threads.add(thread);
  return thread;
}

function giveUpThreads(error: unknown): [] {
  if (canUseThreads) process.emitWarning(`Signatures are checked on one core from now on: ${String(error)}`);
  canUseThreads = false;
  return [];
}

function ask(claims: readonly Claim[]): Promise<readonly boolean[]> {
  return new Promise((resolve) => {
    const [least] = [...threads].sort((a, b) => a.waiting.length - b.waiting.length);
    const { worker, waiting } =
      least && (least.waiting.length < 2 || threads.size === MAX_THREADS) ? least : startThread();
    worker.ref();
    worker.postMessage(claims);
    waiting.push(resolve);
  });
}

/**
 * Checks signatures on another core, so that `isSignedBy` answers at once for these very objects. Calls that overlap
 * are spread over the cores. It refuses nothing and never fails: what no thread has confirmed is checked there as usual.
 */
export async function checkAhead(
  texts: readonly SignedText[],
  keyOf: (kid: string) => KeyObject | undefined,
): Promise<void> {
  const keyed = texts.flatMap((signed) => {
    const key = keyOf(signed.kid);
    return key ? { signed, key } : [];
  });
  if (keyed.length < MIN_CLAIMS || !canUseThreads) return;
  const claims = keyed.map(({ signed, key }): Claim => [
    signed.text,
    signed.kid,
    signed.signature,
    rawKeyOf(key).toString('base64'),
  ]);
  const verdicts = await ask(claims).catch(giveUpThreads);
  for (const [at, { signed, key }] of keyed.entries()) if (verdicts[at]) confirmed.set(signed, key);
}
