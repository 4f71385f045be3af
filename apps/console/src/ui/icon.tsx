import type { ReactNode } from 'react';

const CIRCLE = 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13Z';
const PATHS = {
  good: `${CIRCLE}M5.2 8.2l2 2 3.6-4`,
  bad: 'M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3ZM5.8 5.8l4.4 4.4m0-4.4-4.4 4.4',
  waiting:
    'M3.5 2h9A1.5 1.5 0 0 1 14 3.5v9a1.5 1.5 0 0 1-1.5 1.5h-9A1.5 1.5 0 0 1 2 12.5v-9A1.5 1.5 0 0 1 3.5 2ZM6.4 5.5v5m3.2-5v5',
  doubt: 'M8 .8 15.2 8 8 15.2.8 8ZM6.4 6.6a1.6 1.6 0 1 1 2.3 1.4c-.5.3-.7.5-.7 1M8 11.1v.1',
  moving: 'M2 8h11.5M9.5 4l4 4-4 4',
  quiet: 'M4 8h8',
  overview: 'M2 2h5v7H2ZM10 2h4v4h-4ZM2 12h5v2H2ZM10 9h4v5h-4Z',
  approvals: 'M2 9l1.8-6h8.4L14 9v4H2ZM2 9h3.5l1 1.5h3l1-1.5H14',
  decisions: 'M5.5 4H14M5.5 8H14M5.5 12H14M2 4h.5M2 8h.5M2 12h.5',
  mandates: 'M3 1.5h7l3 3v10H3ZM5.5 7.5h5M5.5 10.5h5',
  try: 'M4.5 2.5v11l9-5.5Z',
  reconciliation: 'M2 5h11M10.5 2.5 13 5l-2.5 2.5M14 11H3M5.5 8.5 3 11l2.5 2.5',
  ledger: 'M8 1.5l5.5 2v4.2c0 3.2-2.3 5.6-5.5 6.8-3.2-1.2-5.5-3.6-5.5-6.8V3.5Z',
  notifications: 'M2.5 11.5h11L12 9.5V6a4 4 0 0 0-8 0v3.5ZM6.5 14h3',
  payees: 'M8 2a2.8 2.8 0 1 0 0 5.6A2.8 2.8 0 0 0 8 2ZM2.5 14c.4-2.8 2.6-4.2 5.5-4.2s5.1 1.4 5.5 4.2',
  budgets: `${CIRCLE}M8 1.5V8l4.6 4.6`,
  expected: 'M2 3.5h12V14H2ZM2 6.5h12M5 1.5v3M11 1.5v3',
  journal: 'M2 2.5h12v11H2ZM2 6h12M2 9.7h12M9.5 2.5v11',
  keys: 'M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6ZM7.2 8.8 13.5 2.5M11 5l2 2',
  search: 'M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2Zm3.7 8.7L14 14',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
