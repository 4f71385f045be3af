import type { ReactNode } from 'react';
import type { Coverage, Gap, ReconciliationReport } from '#contracts';
import { duration, when } from '../text/format.js';
import { Badge, Quoted } from '../ui/marks.js';
import { Table, type Column } from '../ui/table.js';

type Span = Coverage | Gap;

const fillOf = (span: Span): string =>
  'remedy' in span ? 'gap-fill' : span.source === 'search' ? 'solid-fill' : 'hatched-fill';

function explain(span: Span): string {
  if ('remedy' in span) return span.remedy;
  return span.source === 'search'
    ? "PayPal's Transaction Search"
    : `A statement${span.declaredBy ? `, vouched for by ${span.declaredBy}` : ''}`;
}

const COLUMNS: Column<Span>[] = [
  { name: 'From', kind: 'tight', cell: ({ from }) => when(from) },
  { name: 'Up to', kind: 'tight', cell: ({ to }) => when(to) },
  { name: 'Length', kind: 'tight', cell: ({ from, to }) => duration(from, to) },
  {
    name: 'State',
    kind: 'tight',
    cell: (span) =>
      'remedy' in span ? <Badge tone="doubt" text="Gap" /> : <Badge tone="good" text="Covered" />,
  },
  { name: 'Source or remedy', kind: 'wide', cell: (span) => <Quoted text={explain(span)} /> },
];

export function Timeline({ of: { from, to, coverage, gaps } }: { of: ReconciliationReport }): ReactNode {
  const spans = [...coverage, ...gaps].sort((a, b) => Date.parse(a.from) - Date.parse(b.from));
  const percentAt = (instant: string): number =>
    Math.max(
      0,
      Math.min(100, (100 * (Date.parse(instant) - Date.parse(from))) / (Date.parse(to) - Date.parse(from))),
    );
  return (
    <>
      <div aria-hidden="true">
        <div className="track timeline">
          {/* Gaps come last, and are pinned to the nearer end, so that a short one is never hidden. */}
          {[...coverage, ...gaps].map((span, nth) => {
            const [start, end] = [percentAt(span.from), percentAt(span.to)];
            const place = start < 50 ? { left: `${start}%` } : { right: `${100 - end}%` };
            return (
              <div
                key={nth}
                className={fillOf(span)}
                title={explain(span)}
                style={{ ...place, width: `${end - start}%` }}
              />
            );
          })}
        </div>
        <div className="axis">
          <span>{when(from)}</span>
          <span>{when(to)}</span>
        </div>
        <ul className="legend">
          <li>
            <i className="solid-fill" />
            PayPal's search
          </li>
          <li>
            <i className="hatched-fill" />A statement
          </li>
          <li>
            <i className="gap-fill" />
            Gap: nobody has looked
          </li>
        </ul>
      </div>
      <Table columns={COLUMNS} rows={spans} />
    </>
  );
}
