import type { ReactNode } from 'react';
import { grouped } from '#words';
import { Facts } from '../ui/layout.js';

export function Checkpoint({ note }: { note: string }): ReactNode {
  const [origin, size = '', root] = note.split('\n');
  return (
    <>
      <Facts of={{ Ledger: origin, 'Records covered': grouped(size), 'Root hash': <code>{root}</code> }} />
      <details>
        <summary>The signed checkpoint</summary>
        <pre>{note}</pre>
      </details>
    </>
  );
}
