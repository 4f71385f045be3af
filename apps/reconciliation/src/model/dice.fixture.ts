import { hash } from 'node:crypto';

/** The same choices for the same seed. */
export class Dice {
  private draws = 0;

  constructor(private readonly seed: string) {}

  below(bound: number): number {
    return Number.parseInt(hash('sha256', `${this.seed}/${this.draws++}`).slice(0, 12), 16) % bound;
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }
}
