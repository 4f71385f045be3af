import { API } from '#api';
import type { LIMITS } from '#contracts';
import { counted, money } from '#words';
import { UsageError } from '../failure.js';
import { Gateway, GatewayError } from '../gateway.js';
import { askYesOrNo, isInteractive, print, printError } from '../terminal.js';
import { followAndReport, type FollowOptions } from './follow.js';
import { describeRun } from './run-text.js';

export interface ApproveOptions extends FollowOptions {
  readonly note?: string;
  readonly itemsHash?: string;
  readonly confirmShortfall?: boolean;
  readonly yes?: boolean;
}

const MAX_STRUCK: typeof LIMITS.listItems = 1_000;

/** From words such as `3`, `7-9` or `3,5`. */
export function readLines(words: readonly string[]): number[] {
  const lines = new Set<number>();
  for (const word of words.flatMap((each) => each.split(',')).filter(Boolean)) {
    const [, first, last = first] = /^\s*([1-9]\d{0,7})(?:-(\d{1,8}))?\s*$/.exec(word) ?? [];
    if (!(Number(first) <= Number(last)))
      throw new UsageError(`${JSON.stringify(word)} is neither a line's number nor a range such as 7-9.`);
    for (let line = Number(first); line <= Number(last); line++)
      if (lines.add(line).size > MAX_STRUCK)
        throw new UsageError(`Strike out at most ${MAX_STRUCK} lines at a time.`);
  }
  return [...lines];
}

/** The approval is bound to the items of the review that is printed, unless the hash of an earlier one is given. */
export async function approveRun(id: string, options: ApproveOptions): Promise<void> {
  const gateway = Gateway.from(options);
  const run = await gateway.send(API.runs.get({ id }));
  if (run.status !== 'held') throw new Error(`The run is ${run.status}, so it is not waiting for an answer.`);
  if (options.json) for (const line of describeRun(run)) printError(line);
  else print(describeRun(run), '');
  const { note, confirmShortfall, itemsHash = run.itemsHash } = options;
  const mustAsk = isInteractive() && !options.yes && options.itemsHash === undefined;
  if (
    mustAsk &&
    !(await askYesOrNo(
      `Approve ${counted(run.count, 'item')} of ${money(run.total, run.currency).replace('\u00a0', ' ')}?`,
    ))
  )
    throw new Error('Nothing was approved.');
  const approved = await gateway
    .send(API.runs.approve({ id, body: { note, itemsHash, confirmShortfall } }))
    .catch((error: unknown) => {
      if (!(error instanceof GatewayError)) throw error;
      throw new Error(error.message.replace('confirmShortfall', '--confirm-shortfall'), { cause: error });
    });
  await followAndReport(gateway, approved, options);
}
