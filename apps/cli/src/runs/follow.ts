import { setTimeout as sleep } from 'node:timers/promises';
import { API, type QueryFor } from '#api';
import type { Run } from '#contracts';
import { UsageError } from '../failure.js';
import type { Gateway, GatewayOptions } from '../gateway.js';
import { printError, progressLine, report } from '../terminal.js';
import { describeOutcome } from './run-text.js';

export interface FollowOptions extends GatewayOptions {
  readonly wait: number;
}

const PAUSE_MS = { first: 200, longest: 2_000 };
const STALL_MS = 30_000;

export function readSeconds(text: string): number {
  if (!/^\d{1,7}$/.test(text)) throw new UsageError('--wait takes a whole number of seconds.');
  return Number(text);
}

const isUnderWay = ({ status }: Run): boolean => status === 'deciding' || status === 'paying';
const decidedIn = ({ byStatus }: Run): number =>
  Object.values(byStatus).reduce((sum, { count }) => sum + count, 0);

/** Whether an item has not been paid, and will not be without somebody's help. One that an approver struck out is no failure. */
export function hasUnpaid({ status, refusedCount, unclaimedCount, count, byStatus }: Run): boolean {
  if (['denied', 'rejected', 'expired', 'stopped'].includes(status) || refusedCount + unclaimedCount > 0)
    return true;
  if (status === 'completed') return (byStatus.paid?.count ?? 0) < count;
  return [byStatus.failed, byStatus.returned, byStatus.expired].some(Boolean);
}

/** A run is answered only once it is decided, so meanwhile its progress is read from the list of runs. */
export async function whileDeciding<Result>(
  gateway: Gateway,
  query: QueryFor<typeof API.runs.list>,
  isIt: (run: Run) => boolean,
  work: Promise<Result>,
): Promise<Result> {
  const progress = progressLine('Deciding');
  const done = new AbortController();
  const watch = async (): Promise<void> => {
    for (let shown = -1; ;) {
      await sleep(PAUSE_MS.longest, undefined, { signal: done.signal });
      const page = await gateway
        .send(API.runs.list({ query: { ...query, status: 'deciding' } }))
        .catch(() => undefined);
      const run = page?.items.find(isIt);
      const count = run ? decidedIn(run) : 0;
      if (!done.signal.aborted && count > shown) progress.update((shown = count), run?.itemCount);
    }
  };
  watch().catch(() => undefined);
  try {
    return await work;
  } finally {
    done.abort();
    progress.end();
  }
}

async function follow(gateway: Gateway, first: Run, waitSeconds: number): Promise<Run> {
  const { id } = first;
  const deadline = performance.now() + 1_000 * waitSeconds;
  const lines = { deciding: progressLine('Deciding'), paying: progressLine('Paid') };
  let run = first;
  let last = { key: '', atMs: 0 };
  try {
    for (let pauseMs = PAUSE_MS.first; isUnderWay(run) && performance.now() < deadline; pauseMs *= 1.3) {
      const key = JSON.stringify(run.byStatus);
      if (key !== last.key) {
        last = { key, atMs: performance.now() };
        if (run.status === 'deciding') lines.deciding.update(decidedIn(run), run.itemCount);
        else lines.paying.update(run.byStatus.paid?.count ?? 0, run.count);
      } else if (performance.now() - last.atMs > STALL_MS) {
        last.atMs = Infinity;
        lines.paying.end();
        printError(
          `Nothing has changed for a while. ${run.statusMessage} Ending this command does not stop ${id}.`,
        );
      }
      await sleep(Math.min(pauseMs, PAUSE_MS.longest));
      run = (await gateway.sendAndRepeat(API.runs.get({ id, query: { review: 'false' } }))).reply;
    }
  } finally {
    lines.paying.end();
  }
  // The quick reading leaves out the refused lines.
  return run.refused.length === 0 && run.refusedCount > 0
    ? (await gateway.sendAndRepeat(API.runs.get({ id }))).reply
    : run;
}

/** Follows a run while Outlay is at work on it, prints how it stands, and sets the exit status. `extras` join the JSON. */
export async function followAndReport(
  gateway: Gateway,
  first: Run,
  options: FollowOptions,
  extras: object = {},
): Promise<void> {
  if (isUnderWay(first) && options.wait > 0) printError(`${first.id} is ${first.status}.`);
  const run = await follow(gateway, first, options.wait);
  if (hasUnpaid(run) || (isUnderWay(run) && options.wait > 0)) process.exitCode = 1;
  report(options, { ...run, ...extras }, describeOutcome(run));
}
