import type { Cents } from '#money';
import type { CountedSecond, Doubt } from '../statement.js';
import type { Step } from './steps.js';

export const MAX_CANDIDATES = 64;

/** One way to read the rows so far: the balance that it leads to, and how it counted the unsure rows, latest first. */
export interface Reading {
  readonly balance: Cents;
  readonly choice?: { readonly atMs: number; readonly way: Way; readonly earlier: Reading['choice'] };
}

/** Which of one second's unsure rows the balance counts, and what the second then adds to it. */
interface Way {
  readonly net: Cents;
  readonly counts: readonly Pick<CountedSecond, 'doubt' | 'isCounted'>[];
}

/** The rows of one second, which PayPal lists in any order. Those with the same doubt count alike. */
export class Moment {
  all = 0n;
  readonly shown = new Set<Cents>();
  private sure = 0n;
  /** Their sum, and the balance before the last of them if that one counted. */
  private readonly unsure = new Map<Doubt, { net: Cents; from: Cents | undefined }>();
  private isLastShown = true;

  constructor(private readonly atMs: number) {}

  get isSure(): boolean {
    return this.unsure.size === 0;
  }

  add({ net, balance, doubt }: Step): void {
    this.all += net;
    if (doubt === undefined) this.sure += net;
    else if (net !== 0n) {
      const from = balance === undefined ? undefined : balance - net;
      this.unsure.set(doubt, { net: (this.unsure.get(doubt)?.net ?? 0n) + net, from });
    }
    if (balance === undefined) this.isLastShown = false;
    else this.shown.add(balance);
  }

  /** The balances that can have come before, where nothing else says. */
  before(): Cents[] {
    const ways = this.isLastShown ? this.ways() : [];
    return [...this.shown].flatMap((shown) => ways.map(({ net }) => shown - net));
  }

  /** The readings that can follow, from those that can have come before. The likeliest comes first. */
  after(before: readonly Reading[] | undefined): Reading[] | undefined {
    if (!before) return this.isLastShown ? [...this.shown].map((balance) => ({ balance })) : undefined;
    const { atMs, isSure } = this;
    const ways = this.ways();
    const reached = before.flatMap(({ balance, choice }) =>
      ways.map((way) => ({
        balance: balance + way.net,
        choice: isSure ? choice : { atMs, way, earlier: choice },
      })),
    );
    const agreeing = reached.filter(({ balance }) => this.shown.has(balance));
    const possible = agreeing.length > 0 || this.isLastShown ? agreeing : reached;
    if (possible.length < 2) return possible;
    const seen = new Set<Cents>();
    return possible.filter(({ balance }) => !seen.has(balance) && seen.add(balance)).slice(0, MAX_CANDIDATES);
  }

  /** With no balance before this second, only another row of it can show that a pending or failed row was counted. */
  countsByItself(): Way['counts'] {
    return [...this.unsure]
      .filter(([doubt]) => doubt !== 'hold' && doubt !== 'memo')
      .map(([doubt, { from }]) => ({
        doubt,
        isCounted: (from !== undefined && this.shown.has(from)) || null,
      }));
  }

  /** Of two ways with one sum the first is taken, so those that count a memo or a failed row come last. */
  private ways(): Way[] {
    let ways: Way[] = [{ net: this.sure, counts: [] }];
    for (const [doubt, { net }] of this.unsure)
      ways = ways.flatMap((way) =>
        [true, false].map((isCounted) => ({
          net: isCounted ? way.net + net : way.net,
          counts: [...way.counts, { doubt, isCounted }],
        })),
      );
    const unlikely = ({ counts }: Way): number =>
      counts.filter(({ doubt, isCounted }) => isCounted && (doubt === 'memo' || doubt === 'failed')).length;
    return ways.sort((a, b) => unlikely(a) - unlikely(b));
  }
}
