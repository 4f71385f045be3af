import type { Cents } from '#money';
import { CompactMap } from './compact-map.js';

const HOUR_MS = 3_600_000;
/** Bounds the work for one decision. */
const MAX_TURNS_READ = 100;

interface Queue {
  /** The oldest turn that still counts, and the next to be given. */
  first: number;
  end: number;
  lastMs: number;
  sum: Cents;
}

/**
 * Sums over a moving window, outside the heap, since there can be one for each of a million captures. Where clocks disagree
 * it counts too little, never too much.
 */
export class RecentSums {
  private readonly texts = new CompactMap();

  /** Forgets what is older. */
  since(key: string, startMs: number): Cents {
    const queue = this.queueOf(key);
    const before = queue.first;
    for (; queue.first < queue.end; queue.first++) {
      const [timeMs, cents] = this.entryOf(key, queue.first);
      if (timeMs >= startMs) break;
      queue.sum -= cents;
    }
    if (queue.first > before) this.save(key, queue);
    return queue.sum;
  }

  /** Gives the turn by which to `change` it. */
  add(key: string, timeMs: number, cents: Cents): number {
    const { first, end, lastMs, sum } = this.queueOf(key);
    if (timeMs < lastMs) return -1;
    this.texts.set(`${key} ${end}`, `${timeMs} ${cents}`);
    this.save(key, { first, end: end + 1, lastMs: timeMs, sum: sum + cents });
    return end;
  }

  change(key: string, turn: number, cents: Cents): void {
    const queue = this.queueOf(key);
    if (turn < queue.first) return;
    const [timeMs, before] = this.entryOf(key, turn);
    this.texts.set(`${key} ${turn}`, `${timeMs} ${cents}`);
    this.save(key, { ...queue, sum: queue.sum + cents - before });
  }

  /** Payments with a date come in any order, so they are summed by the hour. */
  changeDated(key: string, dueMs: number, difference: Cents): void {
    const hour = Math.floor(dueMs / HOUR_MS);
    const [first, last] = this.datedHoursOf(key);
    this.texts.set(`${key} hours`, `${Math.min(first, hour)} ${Math.max(last, hour)}`);
    this.texts.set(`${key} hour ${hour}`, String(this.datedIn(key, hour) + difference));
  }

  /**
   * The most in any span of so many whole hours that holds a payment at `dueMs`, or without a date at `timeMs`. It is 0 where
   * no date bears on that payment, since `since` then says more.
   */
  mostAround(key: string, hours: number, timeMs: number, dueMs: number): Cents {
    const own = Math.floor((dueMs || timeMs) / HOUR_MS);
    const [from, to] = [own - hours + 1, own + hours - 1];
    const [first, last] = this.datedHoursOf(key);
    if (dueMs === 0 && (last < from || first > to)) return 0n;
    const byHour = new Map<number, Cents>();
    for (let hour = Math.max(from, first); hour <= Math.min(to, last); hour++)
      byHour.set(hour, this.datedIn(key, hour));
    const queue = this.queueOf(key);
    for (let turn = Math.max(queue.first, queue.end - MAX_TURNS_READ); turn < queue.end; turn++) {
      const [atMs, cents] = this.entryOf(key, turn);
      const hour = Math.floor(atMs / HOUR_MS);
      if (hour >= from && atMs <= timeMs) byHour.set(hour, (byHour.get(hour) ?? 0n) + cents);
    }
    let [sum, most] = [0n, 0n];
    for (let hour = from; hour <= to; hour++) {
      sum += (byHour.get(hour) ?? 0n) - (byHour.get(hour - hours) ?? 0n);
      if (sum > most) most = sum;
    }
    return most;
  }

  private datedHoursOf(key: string): [first: number, last: number] {
    const [first = Infinity, last = -Infinity] = this.texts.get(`${key} hours`)?.split(' ').map(Number) ?? [];
    return [first, last];
  }

  private datedIn(key: string, hour: number): Cents {
    return BigInt(this.texts.get(`${key} hour ${hour}`) ?? 0);
  }

  private queueOf(key: string): Queue {
    const [first = 0, end = 0, lastMs = 0, sum = 0] = this.texts.get(key)?.split(' ') ?? [];
    return { first: Number(first), end: Number(end), lastMs: Number(lastMs), sum: BigInt(sum) };
  }

  private entryOf(key: string, turn: number): [timeMs: number, cents: Cents] {
    const [timeMs = 0, cents = 0] = this.texts.get(`${key} ${turn}`)?.split(' ') ?? [];
    return [Number(timeMs), BigInt(cents)];
  }

  private save(key: string, { first, end, lastMs, sum }: Queue): void {
    this.texts.set(key, `${first} ${end} ${lastMs} ${sum}`);
  }
}
