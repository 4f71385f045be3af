import { useState, type ReactNode } from 'react';
import { useKept } from '../api/use-kept.js';
import type { Paging } from '../api/use-pages.js';

export interface Slice<Item> extends Paging {
  readonly items: readonly Item[];
  readonly last: number;
  /** Turns to the page of the item at this index. */
  readonly show: (index: number) => void;
}

/** One page of a list that is all in memory. With `keptAs`, Back returns to that page. */
export function useSlice<Item>(all: readonly Item[], size: number, keptAs?: string): Slice<Item> {
  const [own, kept] = [useState(1), useKept(keptAs ?? '', 1)];
  const [wanted, setNumber] = keptAs ? kept : own;
  const last = Math.max(1, Math.ceil(all.length / size));
  const number = Math.min(wanted, last);
  return {
    items: all.slice((number - 1) * size, number * size),
    number,
    last,
    previous: number > 1 ? () => setNumber(number - 1) : undefined,
    next: number < last ? () => setNumber(number + 1) : undefined,
    show: (index) => setNumber(Math.floor(index / size) + 1),
  };
}

/** Its buttons are never disabled outright, so that the keyboard keeps its place. */
export function Pager({
  of: { number, last, previous, next },
  isByAge,
}: {
  of: Paging & { last?: number };
  isByAge?: boolean;
}): ReactNode {
  return (
    last !== 1 && (
      <div className="pager">
        <span className="muted">
          Page {number}
          {last && ` of ${last}`}
        </span>
        <button type="button" aria-disabled={!previous} onClick={previous}>
          {isByAge ? 'Newer' : 'Previous'}
        </button>
        <button type="button" aria-disabled={!next} onClick={next}>
          {isByAge ? 'Older' : 'Next'}
        </button>
      </div>
    )
  );
}
