import { useState } from 'react';
import type { Page } from '#contracts';
import { withQuery } from './http.js';
import { useResource, type Resource } from './use-resource.js';

export interface Pages<Item> extends Resource<Page<Item>> {
  readonly number: number;
  readonly newer?: () => void;
  readonly older?: () => void;
}

/** One page of a list at a time, so that its length costs nothing. Another query starts at the first page. */
export function usePages<Item>(
  path: string,
  query: Parameters<typeof withQuery>[1],
  everyMs?: number,
): Pages<Item> {
  const list = withQuery(path, query);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  if (trail.list !== list) setTrail({ list, cursors: [] });
  const { cursors } = trail;
  const page = useResource<Page<Item>>(withQuery(path, { ...query, cursor: cursors.at(-1) }), everyMs);
  const next = page.data?.next;
  return {
    ...page,
    number: cursors.length + 1,
    newer: cursors.length > 0 ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined,
    older: next ? () => setTrail({ list, cursors: [...cursors, next] }) : undefined,
  };
}
