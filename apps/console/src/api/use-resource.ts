import { useEffect, useState } from 'react';
import { ApiError, apiEvents, get, messageOf } from './http.js';

export interface Resource<Data> {
  /** The last good answer, which outlives a failed refresh. */
  readonly data?: Data;
  readonly error?: ApiError;
  readonly reload: () => void;
}

export const LIVE_MS = 3_000;
export const SLOW_MS = 30_000;

/** Reads a path, and again after every change. With `everyMs` it also polls while the tab can be seen. */
export function useResource<Data>(path: string | undefined, everyMs?: number): Resource<Data> {
  const [state, setState] = useState<{ path?: string; data?: Data; error?: ApiError }>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((before) => before + 1);

  useEffect(() => {
    if (path === undefined) return undefined;
    const ending = new AbortController();
    const { signal } = ending;
    let timer: number | undefined;
    const reloadWhenSeen = (): void =>
      document.hidden ? document.addEventListener('visibilitychange', reload, { signal }) : reload();
    const settle = (result: { data?: Data; error?: ApiError }): void => {
      if (signal.aborted) return;
      setState((before) => ({ path, data: before.path === path ? before.data : undefined, ...result }));
      if (everyMs) timer = window.setTimeout(reloadWhenSeen, everyMs);
    };
    get<Data>(path, { signal }).then(
      (data) => settle({ data }),
      (error: unknown) =>
        settle({ error: error instanceof ApiError ? error : new ApiError(0, messageOf(error)) }),
    );
    apiEvents.addEventListener('changed', reload, { signal });
    return () => {
      ending.abort();
      clearTimeout(timer);
    };
  }, [path, everyMs, round]);

  return state.path === path ? { ...state, reload } : { reload };
}
