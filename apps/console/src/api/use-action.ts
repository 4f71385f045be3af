import { useState } from 'react';
import { messageOf } from './http.js';

export interface Action<Result> {
  readonly isBusy: boolean;
  readonly result?: Result;
  readonly failure?: string;
  readonly run: (work: () => Promise<Result>) => void;
  readonly reset: () => void;
}

/** Something that a person sets off, one at a time. */
export function useAction<Result = unknown>(): Action<Result> {
  const [state, setState] = useState<Omit<Action<Result>, 'run' | 'reset'>>({ isBusy: false });
  const run = (work: () => Promise<Result>): void => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    Promise.resolve()
      .then(work)
      .then(
        (result) => setState({ isBusy: false, result }),
        (error: unknown) => setState({ isBusy: false, failure: messageOf(error) }),
      );
  };
  return { ...state, run, reset: () => setState({ isBusy: false }) };
}
