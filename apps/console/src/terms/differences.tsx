import type { ReactNode } from 'react';
import type { Terms } from '#contracts';
import { differencesBetween, type Difference } from '#spending/terms';
import { exactly } from '../text/format.js';
import { Table, type Column } from '../ui/table.js';

const NOT_SET = <span className="muted">Not set</span>;
const COLUMNS: Column<Difference>[] = [
  { name: 'Term', kind: 'wide', cell: ({ term }) => term },
  { name: 'Before', cell: ({ before }) => before ?? NOT_SET },
  { name: 'After', cell: ({ after }) => after ?? NOT_SET },
];

export function Differences({ before, after }: { before: Terms; after: Terms }): ReactNode {
  const rows = differencesBetween(before, after, exactly);
  return rows.length > 0 ? (
    <div className="lines">
      <Table columns={COLUMNS} rows={rows} pageRows={10} />
    </div>
  ) : (
    <p className="muted">The terms mean the same. They differ only in how they are written.</p>
  );
}
