import { type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Mandate } from '#contracts';
import { listed, MANDATE_LABELS, money, textsOf, type Label } from '#words';
import { usePages } from '../api/use-pages.js';

import { linkTo, useFilters } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { utcDay } from '../text/format.js';
import { binderOf, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { BudgetBar } from './budget-bar.js';

/** The API calls a mandate active until someone stops it, though outside its window it allows nothing. */
export function labelOf({ status, validFrom, validUntil }: Mandate): Label {
  if (status === 'active' && Date.parse(validUntil) < Date.now()) return { tone: 'quiet', text: 'Ended' };
  if (status === 'active' && Date.parse(validFrom) > Date.now())
    return { tone: 'quiet', text: 'Not started' };
  return MANDATE_LABELS[status];
}

export const titleOf = ({ name, agent, task }: Mandate): string =>
  [name ?? agent, task].filter(Boolean).join(' › ');

const COLUMNS: Column<Mandate>[] = [
  {
    name: 'Mandate',
    cell: (mandate) => (
      <>
        <Link to={linkTo('mandates', mandate.id)}>
          <strong>
            <Quoted text={titleOf(mandate)} />
          </strong>
        </Link>
        <small className="brief">
          <Quoted
            text={`${mandate.agent} pays ${listed([...(mandate.payeeGroups ?? []).map((group) => `the group ${group}`), ...mandate.payees.map(({ name }) => name)])}`}
          />
        </small>
      </>
    ),
  },
  { name: 'Status', kind: 'tight', cell: (mandate) => <Badge {...labelOf(mandate)} /> },
  {
    name: 'Budget',
    kind: 'wide',
    cell: (mandate) => <BudgetBar of={mandate} />,
  },
  {
    name: 'Per payment',
    kind: 'figure',
    cell: ({ maxPerPayment, currency }) => money(maxPerPayment, currency),
  },
  { name: 'Until (UTC)', kind: 'figure', cell: ({ validUntil }) => utcDay(validUntil) },
];

type Filters = { kind: 'root' | 'task'; status: Mandate['status'] | ''; agent: string; name: string };

export function Mandates(): ReactNode {
  const [filters, setFilters] = useFilters<Filters>({ kind: 'root', status: '', agent: '', name: '' });
  const { kind, status, agent, name } = filters;
  const bind = binderOf(filters, setFilters);
  const pages = usePages(API.mandates.list({ query: { ...filters, limit: 25 } }));
  const empty =
    status || agent || name || kind !== 'root' ? (
      <Empty title="Nothing matches these filters" />
    ) : (
      <Empty title="No mandates yet">An agent can spend nothing until an admin issues it one.</Empty>
    );
  return (
    <Screen
      title="Mandates"
      about="What each agent may spend, with whom, and how much is left."
      actions={
        useMay('administer') && (
          <Link className="button primary" to="/issue">
            Issue a mandate
          </Link>
        )
      }
    >
      <div className="panel">
        <div className="fields paired">
          <ChoiceField label="Show" choices={{ root: 'Mandates', task: 'Tasks' }} {...bind('kind')} />
          <ChoiceField
            label="Status"
            choices={{ '': 'Any', ...textsOf(MANDATE_LABELS) }}
            {...bind('status')}
          />
          <TextField label="Agent" placeholder="Exact name" {...bind('agent')} />
          <TextField label="Name" placeholder="Exact name" {...bind('name')} />
        </div>
        <Paged from={pages} empty={empty}>
          {(items) => <Table columns={COLUMNS} rows={items} keyOf={byId} />}
        </Paged>
      </div>
    </Screen>
  );
}
