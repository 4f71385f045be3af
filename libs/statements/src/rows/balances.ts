import { setImmediate } from 'node:timers/promises';
import { formatAmount, type Cents } from '#money';
import type { BalanceEnds } from '../statement.js';
import { quoted } from '../words.js';

/** What a row does to the balance of its currency. */
export interface Step {
  readonly atMs: number;
  readonly net: Cents;
  /** After the row, where it is shown. */
  readonly balance: Cents | undefined;
  /** False where only the balance tells whether money moved, as for a pending row. */
  readonly isSure: boolean;
  readonly line: number;
  readonly file: string | undefined;
}

const BLOCK_ROWS = 1_024;
const NOT_SHOWN = -(2n ** 63n);
const ROWS_BETWEEN_PAUSES = 20_000;

/** Steps at 32 bytes each, where objects would take several times that. */
class Steps {
  length = 0;
  firstMs = Infinity;
  lastMs = -Infinity;
  private readonly blocks: { times: Float64Array; cents: BigInt64Array; places: Int32Array }[] = [];
  private readonly files: (string | undefined)[] = [];

  push({ atMs, net, balance, isSure, line, file }: Step): void {
    const slot = this.length++ % BLOCK_ROWS;
    if (slot === 0)
      this.blocks.push({
        times: new Float64Array(BLOCK_ROWS),
        cents: new BigInt64Array(2 * BLOCK_ROWS),
        places: new Int32Array(2 * BLOCK_ROWS),
      });
    if (this.files.length === 0 || this.files.at(-1) !== file) this.files.push(file);
    const { times, cents, places } = this.blockOf(this.length - 1);
    this.firstMs = Math.min(this.firstMs, atMs);
    this.lastMs = Math.max(this.lastMs, atMs);
    times[slot] = atMs;
    cents[2 * slot] = net;
    cents[2 * slot + 1] = balance ?? NOT_SHOWN;
    places[2 * slot] = isSure ? line : -line;
    places[2 * slot + 1] = this.files.length - 1;
  }

  timeAt(index: number): number {
    return this.blockOf(index).times[index % BLOCK_ROWS] ?? NaN;
  }

  at(index: number): Step {
    const { cents, places } = this.blockOf(index);
    const slot = 2 * (index % BLOCK_ROWS);
    const [balance, line] = [cents[slot + 1], places[slot] ?? 0];
    return {
      atMs: this.timeAt(index),
      net: cents[slot] ?? 0n,
      balance: balance === NOT_SHOWN ? undefined : balance,
      isSure: line > 0,
      line: Math.abs(line),
      file: this.files[places[slot + 1] ?? 0],
    };
  }

  private blockOf(index: number): Steps['blocks'][number] {
    const block = this.blocks[Math.floor(index / BLOCK_ROWS)];
    if (!block) throw new RangeError(`No step ${index}`);
    return block;
  }
}

/** The rows of one second, which PayPal lists in any order. */
class Moment {
  all = 0n;
  sure = 0n;
  readonly shown = new Set<Cents>();
  private isLastShown = true;

  constructor(public last: Step) {}

  add(step: Step): void {
    this.last = step;
    this.all += step.net;
    if (step.isSure) this.sure += step.net;
    if (step.balance === undefined) this.isLastShown = false;
    else this.shown.add(step.balance);
  }

  /** The balances that can have come before, where nothing else says. */
  before(): Cents[] {
    return this.isLastShown ? [...this.shown].flatMap((shown) => [shown - this.all, shown - this.sure]) : [];
  }

  /** The balances that can follow, from those that can have come before. */
  after(before: readonly Cents[] | undefined): Cents[] | undefined {
    if (!before) return this.isLastShown ? [...this.shown] : undefined;
    const moves = this.all === this.sure ? [this.all] : [this.all, this.sure];
    const reached = moves.flatMap((move) => before.map((balance) => balance + move));
    const agreeing = reached.filter((balance) => this.shown.has(balance));
    const possible = agreeing.length > 0 || this.isLastShown ? agreeing : reached;
    return possible.length > 1 ? [...new Set(possible)].slice(-MAX_CANDIDATES) : possible;
  }
}

const MAX_CANDIDATES = 64;
const MAX_ENDS = 256;
const MAX_CURRENCIES = 200;

interface Walked {
  readonly opening: readonly Cents[];
  readonly closing: readonly Cents[];
}

/** The balances at both ends, or where they first break. */
async function walk(steps: Steps, order: Uint32Array, currency: string): Promise<Walked | string> {
  let opening: Cents[] | undefined;
  let balances: Cents[] | undefined;
  let moment: Moment | undefined;
  for (let place = 0; place < order.length; place++) {
    if (place % ROWS_BETWEEN_PAUSES === ROWS_BETWEEN_PAUSES - 1) await setImmediate();
    const step = steps.at(order[place] ?? 0);
    (moment ??= new Moment(step)).add(step);
    const next = order[place + 1];
    if (next !== undefined && steps.timeAt(next) === step.atMs) continue;
    opening ??= moment.before();
    const after = moment.after(balances);
    if (after?.length === 0) {
      const expected = formatAmount((balances?.at(-1) ?? 0n) + moment.all, currency);
      const place = `line ${step.line}${step.file === undefined ? '' : ` of ${quoted(step.file)}`}`;
      return `The ${currency} balances do not add up: the opening balance plus the rows up to ${place} is ${expected}, but the file shows ${formatAmount(step.balance ?? 0n, currency)}. Rows are missing, doubled or changed. Download all transactions of the period, without a filter.`;
    }
    [balances, moment] = [after, undefined];
  }
  return { opening: opening ?? [], closing: balances ?? [] };
}

/** Rows may run oldest first or newest first, or have been sorted by something else. */
async function walkInAnyOrder(steps: Steps, currency: string): Promise<Walked | string> {
  const order = new Uint32Array(steps.length).map((_, index) => index);
  if (steps.timeAt(0) > steps.timeAt(steps.length - 1)) order.reverse();
  const walked = await walk(steps, order, currency);
  if (typeof walked !== 'string') return walked;
  order.sort((a, b) => steps.timeAt(a) - steps.timeAt(b));
  return walk(steps, order, currency);
}

/** Too many to keep say as little as none. */
function spelled(candidates: readonly Cents[], currency: string): string[] {
  const distinct = [...new Set(candidates)];
  return distinct.length > MAX_ENDS ? [] : distinct.map((cents) => formatAmount(cents, currency));
}

/** Checks each row's balance against the one before, so that two missing rows cannot cancel out. */
export class Balances {
  /** Set when a row has no Balance column. */
  isPartial = false;
  private readonly byCurrency = new Map<string, Steps>();
  /** What pending rows may yet add to each balance: nothing, all of them, or one of the latest read. */
  private readonly pending = new Map<string, { all: Cents; each: Cents[] }>();
  private hasTooManyCurrencies = false;

  add(currency: string, step: Step): void {
    if (!this.byCurrency.has(currency)) {
      if (this.byCurrency.size < MAX_CURRENCIES) this.byCurrency.set(currency, new Steps());
      else this.hasTooManyCurrencies = true;
    }
    this.byCurrency.get(currency)?.push(step);
  }

  /** A pending row that the balance may not count yet. It can complete before the next file's first row. */
  addPending(currency: string, net: Cents): void {
    const { all, each } = this.pending.get(currency) ?? { all: 0n, each: [] };
    this.pending.set(currency, { all: all + net, each: [...each.slice(1 - MAX_CANDIDATES), net] });
  }

  async check(): Promise<{ whyNotWhole?: string; ends: BalanceEnds[] | null }> {
    const notWhole = (whyNotWhole: string) => ({ whyNotWhole, ends: null });
    if (this.hasTooManyCurrencies)
      return notWhole(`The file has more than ${MAX_CURRENCIES} currencies, so it is not PayPal's.`);
    const ends: BalanceEnds[] = [];
    for (const [currency, steps] of this.byCurrency) {
      const walked = await walkInAnyOrder(steps, currency);
      if (typeof walked === 'string') return notWhole(walked);
      const { all = 0n, each = [] } = this.pending.get(currency) ?? {};
      const closing = walked.closing.flatMap((balance) => [0n, all, ...each].map((net) => balance + net));
      ends.push({
        currency,
        firstMs: steps.firstMs,
        lastMs: steps.lastMs,
        opening: spelled(walked.opening, currency),
        closing: spelled(closing, currency),
      });
    }
    return { ends: this.isPartial ? null : ends };
  }
}
