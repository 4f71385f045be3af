import type { ReactNode } from 'react';
import type { Money } from '#contracts';
import { grouped, money } from '#words';
import { shown } from './marks.js';
import { Pager, useSlice } from './pager.js';

export interface Column<Row> {
  readonly name: string;
  readonly cell: (row: Row) => ReactNode;
  /** `figure` aligns to the right, `tight` never wraps, and `wide` takes a whole line on a phone. */
  readonly kind?: 'figure' | 'tight' | 'wide';
}

interface TableProps<Row> {
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf?: (row: Row) => string;
  readonly pageRows?: number;
  /** For rows that link elsewhere: a name under which Back finds the page again. */
  readonly keptAs?: string;
}

const PAGE_ROWS = 25;

/** More rows than a page holds are shown a page at a time. */
export function Table<Row>({
  columns,
  rows,
  keyOf,
  pageRows = PAGE_ROWS,
  keptAs,
}: TableProps<Row>): ReactNode {
  const slice = useSlice(rows, pageRows, keptAs);
  return (
    <>
      <table className="table">
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} scope="col" className={kind}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {slice.items.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {columns.map(({ name, cell, kind }) => (
                <td key={name} className={kind} data-name={name}>
                  {shown(cell(row))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Pager of={slice} />
    </>
  );
}

export const AMOUNT_COLUMN: Column<Money> = {
  name: 'Amount',
  kind: 'figure',
  cell: ({ amount, currency }) => <strong>{shown(money(amount, currency))}</strong>,
};

export const byId = ({ id }: { id: string }): string => id;

/** Says so where a list was cut short. */
export function FirstOf({
  shown: some,
  all,
  rest,
}: {
  shown: number;
  all: number;
  rest?: string;
}): ReactNode {
  return (
    all > some && (
      <small>
        The first {grouped(String(some))} of {grouped(String(all))}. {rest}
      </small>
    )
  );
}
