import { createContext, useLayoutEffect, useState, type RefObject } from 'react';
import type { FieldError } from '#contracts';
import { sentenceCase } from '#words';
import { ApiError } from '../api/errors.js';
import type { ActionState } from '../api/use-action.js';
import { fieldFor, sentenceFor } from '../text/form-words.js';

interface Placement {
  /** Sentences, by the `name` of their field. */
  readonly placed: Readonly<Record<string, string>>;
  /** Those that no field of the form stands for. */
  readonly others: readonly string[];
}

export interface FormErrors extends Placement {
  readonly errors: readonly FieldError[];
  /** Without a name, all of them. */
  readonly clear: (name?: string) => void;
}

export const FormErrorsContext = createContext<FormErrors>({
  errors: [],
  placed: {},
  others: [],
  clear: () => undefined,
});

/** A field's `name` is the API's for it, or several with spaces between. */
function place(form: HTMLElement, errors: readonly FieldError[]): Placement {
  const boxes = new Map(
    [...form.querySelectorAll<HTMLElement>('[data-field]')].flatMap((box) =>
      (box.dataset.field ?? '').split(' ').map((name) => [name, box] as const),
    ),
  );
  const labels = new Map([...boxes].map(([name, box]) => [name, box.dataset.label ?? name]));
  const placed: Record<string, string> = {};
  const others: string[] = [];
  let first: HTMLElement | undefined;
  for (const error of errors) {
    const box = boxes.get(fieldFor(error.field, labels) ?? '');
    first ??= box;
    if (box) placed[box.dataset.field ?? ''] ??= sentenceFor(error, labels);
    else others.push(sentenceFor(error, labels, sentenceCase(error.field)));
  }
  first?.querySelector<HTMLElement>('input, select, textarea')?.focus();
  return { placed, others };
}

/** Finds the field for each error of the action's last refusal, and moves the focus to the first. */
export function useFormErrors(
  form: RefObject<HTMLElement | null>,
  action: ActionState | undefined,
): FormErrors {
  const [placement, setPlacement] = useState<Placement>({ placed: {}, others: [] });
  const error = action?.error;
  const errors = error instanceof ApiError ? error.errors : [];
  useLayoutEffect(() => {
    if (form.current) setPlacement(place(form.current, errors));
  }, [error]);
  const clear = (name?: string): void => {
    if (name === undefined) return errors.length > 0 ? action?.reset() : undefined;
    const { [name]: corrected, ...placed } = placement.placed;
    if (corrected) setPlacement({ ...placement, placed });
  };
  return { ...placement, errors, clear };
}
