import { setImmediate } from 'node:timers/promises';
import { formatAmount, type Cents } from '#money';
import type { BalanceEnds, CountedSecond } from '../statement.js';
import { quoted } from '../words.js';
import { MAX_CANDIDATES, Moment, type Reading } from './moment.js';
import { Steps, type Step } from './steps.js';

const ROWS_BETWEEN_PAUSES = 20_000;
const MAX_ENDS = 256;
const MAX_CURRENCIES = 200;
/** The balances of one second are held in memory. PayPal's largest batch has 15,000 payouts. */
const MAX_BALANCES_IN_A_SECOND = 100_000;
/** Of the readings that a file's unsure rows leave open. Each costs time, and stays in memory. */
const MAX_OPEN_READINGS = 1_000_000;

interface Budget {
  readings: number;
}

interface Walked {
  readonly opening: readonly Cents[];
  readonly closing: readonly Reading[];
  readonly seconds: readonly CountedSecond[];
}

/** The balances at both ends, or where they first break. */
async function walk(
  steps: Steps,
  order: Uint32Array,
  currency: string,
  budget: Budget,
): Promise<Walked | string> {
  let opening: Cents[] | undefined;
  let readings: Reading[] | undefined;
  let moment: Moment | undefined;
  const seconds: CountedSecond[] = [];
  for (let place = 0; place < order.length; place++) {
    if (place % ROWS_BETWEEN_PAUSES === ROWS_BETWEEN_PAUSES - 1) await setImmediate();
    const step = steps.at(order[place] ?? 0);
    (moment ??= new Moment(step.atMs)).add(step);
    if (moment.shown.size > MAX_BALANCES_IN_A_SECOND)
      return `More than ${MAX_BALANCES_IN_A_SECOND} rows have the time of line ${step.line}, so their balances cannot be checked. Import the file as PayPal gave it.`;
    const next = order[place + 1];
    if (next !== undefined && steps.timeAt(next) === step.atMs) continue;
    opening ??= moment.before();
    if (!readings)
      seconds.push(...moment.countsByItself().map((count) => ({ currency, atMs: step.atMs, ...count })));
    const after = moment.after(readings);
    if (after?.length === 0) {
      const expected = formatAmount((readings?.at(-1)?.balance ?? 0n) + moment.all, currency);
      const place = `line ${step.line}${step.file === undefined ? '' : ` of ${quoted(step.file)}`}`;
      return `The ${currency} balances do not add up: the opening balance plus the rows up to ${place} is ${expected}, but the file shows ${formatAmount(step.balance ?? 0n, currency)}. Rows are missing, doubled or changed. Download all transactions of the period, without a filter.`;
    }
    if (after && (after.length > 1 || !moment.isSure) && (budget.readings -= after.length) < 0)
      return `Its pending rows can be counted in more than the limit of ${MAX_OPEN_READINGS} ways, so the balances cannot be checked. Split the period, and import each part.`;
    [readings, moment] = [after, undefined];
  }
  for (let choice = readings?.[0]?.choice; choice; choice = choice.earlier)
    for (const count of choice.way.counts) seconds.push({ currency, atMs: choice.atMs, ...count });
  return { opening: opening ?? [], closing: readings ?? [], seconds };
}

/** Rows may run oldest first or newest first, or have been sorted by something else. */
async function walkInAnyOrder(steps: Steps, currency: string, budget: Budget): Promise<Walked | string> {
  const order = new Uint32Array(steps.length).map((_, index) => index);
  if (steps.timeAt(0) > steps.timeAt(steps.length - 1)) order.reverse();
  const walked = await walk(steps, order, currency, budget);
  if (typeof walked !== 'string') return walked;
  order.sort((a, b) => steps.timeAt(a) - steps.timeAt(b));
  return walk(steps, order, currency, budget);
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

  async check(): Promise<{ whyNotWhole?: string; ends: BalanceEnds[] | null; seconds: CountedSecond[] }> {
    const notWhole = (whyNotWhole: string) => ({ whyNotWhole, ends: null, seconds: [] });
    if (this.hasTooManyCurrencies)
      return notWhole(`The file has more than ${MAX_CURRENCIES} currencies, so it is not PayPal's.`);
    const ends: BalanceEnds[] = [];
    let seconds: CountedSecond[] = [];
    const budget = { readings: MAX_OPEN_READINGS };
    for (const [currency, steps] of this.byCurrency) {
      const walked = await walkInAnyOrder(steps, currency, budget);
      if (typeof walked === 'string') return notWhole(walked);
      const { all = 0n, each = [] } = this.pending.get(currency) ?? {};
      const shown = walked.closing.slice(0, MAX_ENDS + 1).map(({ balance }) => balance);
      const closing = shown.flatMap((balance) => [0n, all, ...each].map((net) => balance + net));
      seconds = seconds.concat(walked.seconds);
      ends.push({
        currency,
        firstMs: steps.firstMs,
        lastMs: steps.lastMs,
        opening: spelled(walked.opening, currency),
        closing: spelled(closing, currency),
        shown: spelled(shown, currency),
      });
    }
    return { ends: this.isPartial ? null : ends, seconds };
  }
}
