import { useEffect } from 'react';

import { pathOf, type Call } from '#api';
import type { Page } from '#contracts';
import { useKept } from './use-kept.js';
import { useResource, type Resource } from './use-resource.js';

export interface Paging {
  readonly number: number;
  readonly previous?: () => void;
  readonly next?: () => void;
}

export type Pages<Item> = Resource<Page<Item>> & Paging;

/** One page of a list at a time, so that its length costs nothing. Without a list, nothing is read. */
export function usePages<Item>(list: Call<Page<Item>> | undefined, everyMs?: number | 'never'): Pages<Item> {
  const [cursors, moveTo] = useKept<string[]>(list ? pathOf(list) : '', []);
  const page = useResource(list && { ...list, query: { ...list.query, cursor: cursors.at(-1) } }, everyMs);
  const next = page.data?.next;
  const previous = cursors.length > 0 ? () => moveTo(cursors.slice(0, -1)) : undefined;
  // A later page that has emptied says nothing of the list, so the one before is shown.
  const isEmptied = previous !== undefined && page.data?.items.length === 0;
  useEffect(() => {
    if (isEmptied && !page.isFetching) previous();
  });
  return {
    ...page,
    data: isEmptied ? undefined : page.data,
    number: cursors.length + 1,
    previous,
    next: next ? () => moveTo([...cursors, next]) : undefined,
  };
}
