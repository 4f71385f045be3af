import type { ReactNode } from 'react';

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
}

export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): ReactNode {
  return (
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
        {rows.map((row, index) => (
          <tr key={keyOf?.(row) ?? index}>
            {columns.map(({ name, cell, kind }) => (
              <td key={name} className={kind} data-name={name}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export const byId = ({ id }: { id: string }): string => id;
