import type { Cents } from '#money';
import { CompactMap } from './compact-map.js';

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
