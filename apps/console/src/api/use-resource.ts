import { skipToken, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { pathOf, type Call } from '#api';
import { get } from './http.js';

export interface Resource<Data> {
  /** The last good answer, which outlives a failed refresh. */
  readonly data?: Data;
  readonly error: Error | null;
  readonly isFetching: boolean;
  readonly reload: () => void;
}

export const LIVE_MS = 3_000;
const USUAL_MS = 10_000;
/** For answers that cost the server real work. */
export const SLOW_MS = 30_000;

/**
 * Reads a reply, again after every change, and at intervals while the tab can be seen. With `never` it is not polled,
 * and then not kept for a later visit either.
 */
export function useResource<Data>(
  call: Call<Data> | undefined,
  everyMs: number | 'never' = USUAL_MS,
): Resource<Data> {
  const path = call && pathOf(call);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: [path],
    queryFn: call === undefined ? skipToken : ({ signal }) => get(call, { signal }),
    ...(everyMs === 'never'
      ? { gcTime: 0, refetchOnWindowFocus: false }
      : { gcTime: 60_000, refetchInterval: everyMs }),
  });
  // While a failed first read is repeated, the library drops its error, and the page would flicker.
  const [failed, setFailed] = useState<{ path?: string; error: Error }>();
  if (error && error !== failed?.error) setFailed({ path, error });
  const earlier = data === undefined && failed && failed.path === path ? failed.error : null;
  return { data, error: error ?? earlier, isFetching, reload: () => void refetch() };
}
