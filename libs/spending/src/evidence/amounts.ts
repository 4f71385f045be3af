import type { Cents } from '#money';
import { isCredit, isCreditNote } from './credits.js';
import { currenciesBetween, markAfter, markBefore, type Currencies, type Mark } from './currency-marks.js';
import { isInCode, isPiece, measuresSomethingElse, type Place } from './not-amounts.js';
import { centsOf, NUMBER, withRegularNumbers } from './numbers.js';
import { withCountsMarked } from './tables.js';
import { currenciesNamed, currenciesOfText } from './text-currency.js';

export interface Occurrence {
  /** Undefined where neither the number nor its text names a currency. */
  readonly currencies: Currencies | undefined;
  readonly isCredit: boolean;
}

/** Every look at a number's surroundings is bounded by this, which keeps the time linear. */
const NEAR_CHARS = 32;
/** Reading a number's surroundings is the slow step, and no honest text needs more tries. */
const MAX_REPEATS = 2_000;
const CONVERSION = /^ ?\((?:[≈~=] ?|about |approx\.? )?[A-Z]{0,3}\$? ?\d[\d., ]*(?:[A-Z]{3})?\)/;
/** Cents, or the dash that stands for none, as in "12,-". */
const hasFraction = ({ written, after }: Place): boolean =>
  /[.,]\d\d?$|\ue000|[.,]\d{4,}$|^0[.,]/.test(written) || /^[.,:]\p{Pd}(?!\d)/u.test(after);

interface Figure {
  readonly written: string;
  readonly index: number;
  readonly cents: Cents | undefined;
}

function figuresIn(text: string): Figure[] {
  const figures: Figure[] = [];
  for (const { 0: written, index } of text.matchAll(NUMBER)) {
    const [lead, end] = [text.slice(Math.max(0, index - 2), index), index + written.length];
    if (/(?<![\p{L}\d.])\.$/u.test(lead) && /^\d+$/.test(written)) {
      figures.push({ written: `.${written}`, index: index - 1, cents: centsOf(`0.${written}`) });
      continue;
    }
    const cents = centsOf(written);
    // In a row of CSV, commas that make no number part the cells.
    const isRow = cents === undefined && (/\S,$/.test(lead) || /^,[^\s-]/.test(text.slice(end, end + 2)));
    let at = index;
    for (const cell of isRow ? written.split(',') : [written]) {
      figures.push({ written: cell, index: at, cents: isRow ? centsOf(cell) : cents });
      at += cell.length + 1;
    }
  }
  return figures;
}

/** The numbers of one text. They are found once, and only those that are asked for have their surroundings read. */
export class Amounts {
  private readonly text: string;
  private readonly figures: readonly Figure[];
  private ofText: { readonly currencies: Currencies | undefined } | undefined;
  private ofAmounts: readonly Currencies[] | undefined;
  private named: Currencies | undefined;

  constructor(plain: string) {
    this.text = withRegularNumbers(withCountsMarked(plain));
    this.figures = figuresIn(this.text);
  }

  /** What the text as a whole is in. */
  get currencies(): Currencies | undefined {
    this.ofText ??= { currencies: currenciesOfText(this.text, this.currenciesOfAmounts()) };
    return this.ofText.currencies;
  }

  /** Each place where the text states this amount as money. */
  *occurrences(cents: Cents): Generator<Occurrence> {
    const isAllCredit = isCreditNote(this.text);
    const unread = this.figures.filter((figure) => figure.cents === cents).length - MAX_REPEATS;
    let looks = 0;
    for (const [nth, figure] of this.figures.entries()) {
      if (figure.cents !== cents) continue;
      // A total stands at the end of a bill, so it is the earlier repeats that go unread.
      if (++looks <= unread) continue;
      const place = this.placeOf(figure);
      const marks = this.marksOf(nth, place);
      const own = currenciesBetween(...marks);
      if (!own && (!hasFraction(place) || measuresSomethingElse(place) || this.isQuantity(nth))) continue;
      if (isInCode(place, ...marks) || isPiece(place)) continue;
      yield {
        currencies: this.narrowed(this.unlessConverted(own, nth, place) ?? this.currencies),
        isCredit: isAllCredit || isCredit(place.written, place.before, place.after),
      };
    }
  }

  /** In "$45.00 (CA$61.00)" the first is any dollar but the second's. */
  private unlessConverted(
    own: Currencies | undefined,
    nth: number,
    { after }: Place,
  ): Currencies | undefined {
    const next = this.figures[nth + 1];
    if (!own || own.length < 2 || !next || !CONVERSION.test(after)) return own;
    const converted = currenciesBetween(...this.marksOf(nth + 1, this.placeOf(next)));
    return converted?.length === 1 && next.cents !== this.figures[nth]?.cents
      ? own.filter((code) => code !== converted[0])
      : own;
  }

  /** A sign that several currencies share, such as `$`, stands for those of them that the text names. */
  private narrowed(currencies: Currencies | undefined): Currencies | undefined {
    if (!currencies || currencies.length < 2) return currencies;
    const named = (this.named ??= currenciesNamed(this.text, this.currenciesOfAmounts()));
    const meant = currencies.filter((code) => named.includes(code));
    return meant.length > 0 ? meant : currencies;
  }

  private placeOf({ written, index }: Figure): Place {
    const end = index + written.length;
    return {
      written,
      before: this.text.slice(Math.max(0, index - NEAR_CHARS), index),
      after: this.text.slice(end, end + NEAR_CHARS),
    };
  }

  /** In "3 EUR 45.00" the mark is not the whole number's, unless the other number has a second one. */
  private marksOf(nth: number, place: Place): [Mark | undefined, Mark | undefined] {
    const [first, second] = [markBefore(place.before), markAfter(place.after)];
    if (hasFraction(place)) return [first, second];
    const isOwn = (mark: Mark | undefined): boolean => !mark || mark.isAttached || mark.other === 'none';
    const [previous, next] = [this.figures[nth - 1], this.figures[nth + 1]];
    return [
      isOwn(first) || (previous && markBefore(this.placeOf(previous).before)) ? first : undefined,
      isOwn(second) || (next && markAfter(this.placeOf(next).after)) ? second : undefined,
    ];
  }

  /** In a row such as "2.00  10.00  20.00", the first of two factors. */
  private isQuantity(nth: number): boolean {
    const [count, price, total] = this.figures.slice(nth, nth + 3).map(({ cents }) => cents);
    return !!count && !!price && !!total && count * price === total * 100n && count !== total;
  }

  private currenciesOfAmounts(): readonly Currencies[] {
    if (this.ofAmounts) return this.ofAmounts;
    const found = new Map<string, Currencies>();
    for (const [nth, figure] of this.figures.entries()) {
      if (figure.cents === undefined) continue;
      const currencies = currenciesBetween(...this.marksOf(nth, this.placeOf(figure)));
      if (currencies?.length) found.set(currencies.join(), currencies);
    }
    return (this.ofAmounts = [...found.values()]);
  }
}
