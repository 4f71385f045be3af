import { useState } from 'react';
import type { Column } from './table.js';

export interface Selection<Item> {
  /** As they were when they were ticked, from whichever page. */
  readonly items: readonly Item[];
  readonly set: (items: readonly Item[]) => void;
  /** Ticks for the rows that `nameOf` gives a name. */
  readonly column: (nameOf: (item: Item) => string | false) => Column<Item>;
}

/** It empties when `scope` changes, so that nothing stays ticked which the filters hide. */
export function useSelection<Item extends { id: string }>(scope: string): Selection<Item> {
  const [chosen, setChosen] = useState({ scope, items: [] as readonly Item[] });
  if (chosen.scope !== scope) setChosen({ scope, items: [] });
  const { items } = chosen;
  const set = (changed: readonly Item[]): void => setChosen({ scope, items: changed });
  const column: Selection<Item>['column'] = (nameOf) => ({
    name: 'Select',
    kind: 'tight',
    cell: (item) => {
      const name = nameOf(item);
      const others = items.filter(({ id }) => id !== item.id);
      return (
        name && (
          <label className="check">
            <input
              type="checkbox"
              aria-label={`Select ${name}`}
              checked={others.length < items.length}
              onChange={({ target }) => set(target.checked ? [...others, item] : others)}
            />
          </label>
        )
      );
    },
  });
  return { items, set, column };
}
