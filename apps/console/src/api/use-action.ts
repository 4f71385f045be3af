import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';

export interface ActionState {
  readonly isBusy: boolean;
  readonly error: Error | null;
  /** Forgets the result, also one that is still on its way. */
  readonly reset: () => void;
}

export interface Action<Result> extends ActionState {
  readonly result?: Result;
  readonly run: (work: () => Promise<Result>) => void;
}

/** Something that a person sets off, one at a time. */
export function useAction<Result = unknown>(): Action<Result> {
  const { isPending, data, error, mutate, reset } = useMutation({
    mutationFn: (work: () => Promise<Result>) => work(),
  });
  // A double click is over before `isPending` is drawn.
  const isRunning = useRef(false);
  return {
    isBusy: isPending,
    result: data,
    error,
    run: (work) => {
      if (isRunning.current) return;
      isRunning.current = true;
      mutate(work, { onSettled: () => (isRunning.current = false) });
    },
    reset: () => {
      isRunning.current = false;
      reset();
    },
  };
}
