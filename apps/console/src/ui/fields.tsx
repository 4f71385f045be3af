import { useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { readTypedAmount } from '../text/typed-amount.js';

interface FieldProps<Value = string> {
  readonly label: string;
  readonly hint?: string;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}
type InputProps = FieldProps & Omit<ComponentProps<'input'>, keyof FieldProps>;

export function Field({
  label,
  hint,
  children,
}: Pick<FieldProps, 'label' | 'hint'> & {
  children: (ids: { id: string; 'aria-describedby'?: string }) => ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, onChange, ...input }: InputProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input autoComplete="off" {...ids} {...input} onChange={({ target }) => onChange(target.value)} />
      )}
    </Field>
  );
}

export function LongField({
  label,
  hint,
  onChange,
  ...area
}: FieldProps & { required?: boolean }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <textarea rows={3} {...ids} {...area} onChange={({ target }) => onChange(target.value)} />}
    </Field>
  );
}

/** Its form cannot be sent while it holds something that is not plainly one amount. */
export function AmountField(props: InputProps): ReactNode {
  const ref = useRef<HTMLInputElement>(null);
  const [isTyping, setTyping] = useState(false);
  const read = readTypedAmount(props.value);
  const problem = props.value !== '' && 'problem' in read ? read.problem : '';
  useEffect(() => ref.current?.setCustomValidity(problem), [problem]);
  const shown = isTyping ? '' : problem;
  return (
    <TextField
      {...props}
      ref={ref}
      inputMode="decimal"
      hint={shown || props.hint}
      aria-invalid={shown !== ''}
      onFocus={() => setTyping(true)}
      onBlur={() => setTyping(false)}
    />
  );
}

export function ChoiceField<Value extends string>({
  label,
  hint,
  value,
  onChange,
  choices,
}: FieldProps<Value> & { choices: Readonly<Record<string, string>> }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={value} onChange={({ target }) => onChange(target.value as Value)}>
          {Object.entries(choices).map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, value, onChange }: FieldProps<boolean>): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}

export function Form({
  onSubmit,
  ...form
}: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit: () => void }): ReactNode {
  return (
    <form
      className="stack"
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

export type Binder<Draft> = <Name extends keyof Draft>(
  name: Name,
) => Pick<FieldProps<Draft[Name]>, 'value' | 'onChange'>;

/** Gives each field of a draft its value and its way of changing it. */
export function binderOf<Draft>(draft: Draft, onChange: (draft: Draft) => void): Binder<Draft> {
  return (name) => ({ value: draft[name], onChange: (value) => onChange({ ...draft, [name]: value }) });
}
