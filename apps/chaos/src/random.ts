import { hash } from 'node:crypto';

/** The same choices for the same seed and name. The order in which processes act on them is the machine's. */
export class Random {
  private draws = 0;

  private readonly turns = new Map<string, number>();

  /** `inTurn` begins at item number `firstTurn`. */
  constructor(
    private readonly seed: string,
    private readonly firstTurn = 0,
  ) {}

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

  /** Goes round the items, where chance might leave one out of a short campaign. */
  inTurn<Item>(name: string, items: readonly Item[]): Item {
    const turn = this.turns.get(name) ?? this.firstTurn;
    this.turns.set(name, turn + 1);
    return items.at(turn % items.length) as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
