import { useContext, useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { PAYPAL_CURRENCIES } from '#money';
import type { ActionState } from '../api/use-action.js';
import { readTypedAmount } from '../text/typed-amount.js';
import { FormErrorsContext, useFormErrors } from './form-errors.js';

interface Labelled {
  readonly label: string;
  /** The API's name for it, by which a refusal finds it. */
  readonly name?: string;
  readonly hint?: string;
  readonly problem?: string;
}
export interface Bound<Value = string> {
  readonly name?: string;
  readonly value: Value;
  readonly onChange: (value: Value) => void;
}
type FieldProps<Value = string> = Labelled &
  Bound<Value> & { readonly required?: boolean; readonly disabled?: boolean };
type InputProps = FieldProps & Omit<ComponentProps<'input'>, keyof FieldProps>;
type Ids = Pick<ComponentProps<'input'>, 'id' | 'aria-describedby' | 'aria-invalid'>;

export function Field({
  label,
  name,
  hint,
  problem,
  children,
}: Labelled & { children: (ids: Ids) => ReactNode }): ReactNode {
  const id = useId();
  const { placed, clear } = useContext(FormErrorsContext);
  const error = problem || placed[name ?? ''];
  const note = error ?? hint;
  return (
    <div className="field" data-field={name} data-label={label} onChange={() => name && clear(name)}>
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': note && `${id}-note`, 'aria-invalid': error !== undefined })}
      {note && <small id={`${id}-note`}>{note}</small>}
    </div>
  );
}

export function TextField({ label, name, hint, problem, onChange, ...input }: InputProps): ReactNode {
  return (
    <Field {...{ label, name, hint, problem }}>
      {(ids) => (
        <input autoComplete="off" {...ids} {...input} onChange={({ target }) => onChange(target.value)} />
      )}
    </Field>
  );
}

export function LongField({ label, name, hint, onChange, ...area }: FieldProps): ReactNode {
  return (
    <Field {...{ label, name, hint }}>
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
  return (
    <TextField
      {...props}
      ref={ref}
      inputMode="decimal"
      problem={isTyping ? '' : problem}
      onInput={() => setTyping(true)}
      onInvalid={() => setTyping(false)}
      onBlur={() => setTyping(false)}
    />
  );
}

/** A value that is not among the choices is offered too, so that the field never shows another than it holds. */
export function ChoiceField<Value extends string>({
  label,
  name,
  hint,
  onChange,
  choices,
  ...select
}: FieldProps<Value> & { choices: Readonly<Record<string, string>> }): ReactNode {
  const all = Object.hasOwn(choices, select.value)
    ? choices
    : { [select.value]: select.value || 'Choose…', ...choices };
  return (
    <Field {...{ label, name, hint }}>
      {(ids) => (
        <select {...ids} {...select} onChange={({ target }) => onChange(target.value as Value)}>
          {Object.entries(all).map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

const choicesOf = (values: readonly string[]): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, value]));
const CURRENCIES = choicesOf(PAYPAL_CURRENCIES);
const ZONES = choicesOf(['UTC', ...Intl.supportedValuesOf('timeZone')]);

export function CurrencyField(props: Omit<FieldProps, 'label'>): ReactNode {
  return <ChoiceField label="Currency" choices={CURRENCIES} {...props} />;
}

export function ZoneField(props: FieldProps): ReactNode {
  return <ChoiceField choices={ZONES} {...props} />;
}

export function CheckField({ label, value, onChange, disabled }: FieldProps<boolean>): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}

/** The error of a group of fields. */
export function GroupError({ name }: { name: string | undefined }): ReactNode {
  const error = useContext(FormErrorsContext).placed[name ?? ''];
  return error && <small className="group-error">{error}</small>;
}

export function ChecksField<Value extends string>({
  label,
  name,
  value,
  onChange,
  choices,
}: FieldProps<readonly Value[]> & { choices: Readonly<Record<Value, string>> }): ReactNode {
  const all = Object.keys(choices) as Value[];
  return (
    <fieldset className="actions" data-field={name} data-label={label}>
      <legend>{label}</legend>
      {all.map((choice) => (
        <CheckField
          key={choice}
          label={choices[choice]}
          value={value.includes(choice)}
          onChange={(isOn) => onChange(all.filter((each) => (each === choice ? isOn : value.includes(each))))}
        />
      ))}
      <GroupError name={name} />
    </fieldset>
  );
}

/** With `action`, each error of a refusal is shown at its field. */
export function Form({
  onSubmit,
  action,
  ...form
}: Omit<ComponentProps<'form'>, 'onSubmit' | 'action'> & {
  onSubmit: () => void;
  action?: ActionState;
}): ReactNode {
  const ref = useRef<HTMLFormElement>(null);
  return (
    <FormErrorsContext value={useFormErrors(ref, action)}>
      <form
        className="stack"
        {...form}
        ref={ref}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      />
    </FormErrorsContext>
  );
}

export type Binder<Draft> = <Name extends keyof Draft & string>(name: Name) => Bound<Draft[Name]>;

/** Gives each field of a draft its name, its value and its way of changing it. */
export function binderOf<Draft>(
  draft: Draft,
  onChange: (draft: Draft) => void,
  prefix: string = '',
): Binder<Draft> {
  return (name) => ({
    name: prefix + name,
    value: draft[name],
    onChange: (value) => onChange({ ...draft, [name]: value }),
  });
}
