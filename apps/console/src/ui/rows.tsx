import { useContext, useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { counted, sentenceCase } from '#words';
import { binderOf, GroupError, TextField, type Binder, type Bound } from './fields.js';
import { FormErrorsContext } from './form-errors.js';
import { Pager, useSlice } from './pager.js';

const PAGE_ROWS = 8;

interface RowsProps<Row> extends Bound<readonly Row[]> {
  readonly noun: string;
  readonly blank: Row;
  readonly fields: (bind: Binder<Row>, row: Row) => ReactNode;
}

const holds = (row: object, sought: string): boolean =>
  Object.values(row).some(
    (value) => typeof value === 'string' && value.toLowerCase().includes(sought.toLowerCase()),
  );

/** The indexes of the rows to draw. */
function useShownRows(rows: readonly object[], name: string | undefined) {
  const { errors } = useContext(FormErrorsContext);
  // Matched as the search is typed, so that a row does not vanish while it is edited.
  const [search, setSearch] = useState<{ text: string; found: number[] }>();
  const find = (text: string, among = rows): void =>
    setSearch(text ? { text, found: among.flatMap((row, nth) => (holds(row, text) ? nth : [])) } : undefined);
  const slice = useSlice(search?.found ?? [...rows.keys()], PAGE_ROWS);
  const refused = errors
    .flatMap(({ field }) => (field.startsWith(`${name}[`) ? parseInt(field.split('[')[1] ?? '') : []))
    .filter((nth) => !slice.items.includes(nth));
  return { search, find, slice, shown: new Set([...refused.slice(0, PAGE_ROWS), ...slice.items]) };
}

/** A list in a form. A long one is searched and shown a page at a time, and rows that were refused come first. */
export function Rows<Row extends object>({
  noun,
  name,
  blank,
  fields,
  value: rows,
  onChange,
}: RowsProps<Row>): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const { clear } = useContext(FormErrorsContext);
  const { search, find, slice, shown } = useShownRows(rows, name);
  const remove = (nth: number): void => {
    clear();
    onChange(rows.toSpliced(nth, 1));
    find(search?.text ?? '', rows.toSpliced(nth, 1));
  };
  const add = (): void => {
    flushSync(() => {
      onChange([...rows, blank]);
      find('');
      slice.show(rows.length);
    });
    box.current?.querySelector<HTMLElement>('fieldset:last-of-type :is(input, select)')?.focus();
  };
  return (
    <div className="stack" ref={box} data-field={name}>
      {(rows.length > PAGE_ROWS || search) && (
        <TextField
          label={`Find among ${counted(rows.length, noun)}`}
          value={search?.text ?? ''}
          onChange={find}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      {search?.found.length === 0 && <p className="muted">No {noun} matches.</p>}
      {[...shown].map((nth) => {
        const [row, path] = [rows[nth], `${name}[${nth}]`];
        return (
          row && (
            <fieldset
              key={nth}
              className="row-of-fields"
              aria-label={`${sentenceCase(noun)} ${nth + 1}`}
              data-field={path}
            >
              <div className="fields">
                {fields(
                  binderOf(row, (changed) => onChange(rows.with(nth, changed)), `${path}.`),
                  row,
                )}
              </div>
              <button type="button" onClick={() => remove(nth)}>
                Remove
              </button>
              <GroupError name={path} />
            </fieldset>
          )
        );
      })}
      <GroupError name={name} />
      <div className="actions apart">
        <button type="button" onClick={add}>
          Add a {noun}
        </button>
        <Pager of={slice} />
      </div>
    </div>
  );
}
