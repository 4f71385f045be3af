import { hash } from 'node:crypto';

/** The same choices for the same seed and name. The order in which processes act on them is the machine's. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  /** From 0 up to, but not including, `bound`. */
  below(bound: number): number {
    return parseInt(hash('sha256', `${this.seed} ${this.draws++}`).slice(0, 12), 16) % bound;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
