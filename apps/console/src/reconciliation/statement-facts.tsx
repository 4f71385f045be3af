import type { ReactNode } from 'react';
import type { Statement } from '#contracts';
import type { Label } from '#words';
import { inPlainWords } from '../text/form-words.js';
import { when } from '../text/format.js';
import { Lines } from '../ui/marks.js';
import { FirstOf, Table, type Column } from '../ui/table.js';

/** Green only for a file that was read in full and covers its period without a warning. */
export function labelOf({ status, rows, problemCount, coverage, warnings }: Statement): Label {
  if (status === 'withdrawn') return { tone: 'quiet', text: 'Withdrawn' };
  if (status === 'lost') return { tone: 'doubt', text: 'Lost in a restore' };
  if (problemCount > 0)
    return rows === 0
      ? { tone: 'bad', text: 'No row could be read' }
      : { tone: 'doubt', text: 'Read in part' };
  if (!coverage) return { tone: 'doubt', text: 'Covers no period' };
  return warnings.length > 0
    ? { tone: 'doubt', text: 'Imported, with a warning' }
    : { tone: 'good', text: 'Imported' };
}

export function coverOf({ coverage, whyNoCoverage, warnings, withdrawal }: Statement): string {
  if (withdrawal) return `${withdrawal.by.name} withdrew it: ${withdrawal.reason}`;
  return coverage
    ? `It covers ${when(coverage.from)} up to ${when(coverage.to)}.${warnings.map((warning) => ` Warning: ${warning}`).join('')}`
    : (whyNoCoverage ?? 'It covers no period.');
}

const COLUMNS: Column<Statement['problems'][number]>[] = [
  { name: 'Where', cell: ({ line, file }) => <Lines main={<strong>Line {line}</strong>} under={file} /> },
  { name: 'Problem', kind: 'wide', cell: ({ message }) => inPlainWords(message) },
];

export function Problems({
  of: { problems, problemCount },
}: {
  of: Pick<Statement, 'problems' | 'problemCount'>;
}): ReactNode {
  return (
    problems.length > 0 && (
      <>
        <Table rows={problems} columns={COLUMNS} pageRows={5} />
        <FirstOf shown={problems.length} all={problemCount} />
      </>
    )
  );
}
