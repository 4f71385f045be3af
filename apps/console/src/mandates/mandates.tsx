import { useState, type ReactNode } from 'react';
import type { Mandate } from '#contracts';
import { usePages } from '../api/use-pages.js';
import { SLOW_MS } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { money, utcDay } from '../text/format.js';
import { listed, MANDATE_LABELS, textsOf, type Label } from '../text/words.js';
import { ChoiceField, TextField } from '../ui/fields.js';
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

const COLUMNS: Column<Mandate>[] = [
  {
    name: 'Agent',
    cell: ({ id, agent, task, payees }) => (
      <>
        <a href={linkTo('mandates', id)}>
          <strong>
            <Quoted text={task ? `${agent} › ${task}` : agent} />
          </strong>
        </a>
        <small>
          <Quoted text={listed(payees.map(({ name }) => name))} />
        </small>
      </>
    ),
  },
  { name: 'Status', kind: 'tight', cell: (mandate) => <Badge {...labelOf(mandate)} /> },
  {
    name: 'Budget',
    kind: 'wide',
    cell: ({ budget, currency }) => <BudgetBar budget={budget} currency={currency} />,
  },
  {
    name: 'Per payment',
    kind: 'figure',
    cell: ({ maxPerPayment, currency }) => money(maxPerPayment, currency),
  },
  { name: 'Until (UTC)', kind: 'figure', cell: ({ validUntil }) => utcDay(validUntil) },
];

export function Mandates(): ReactNode {
  const [status, setStatus] = useState('');
  const [agent, setAgent] = useState('');
  const [kind, setKind] = useState('root');
  const pages = usePages<Mandate>('/v1/mandates', { kind, status, agent, limit: 25 }, SLOW_MS);
  const empty =
    status || agent || kind !== 'root' ? (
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
          <a className="button primary" href="#/issue">
            Issue a mandate
          </a>
        )
      }
    >
      <div className="panel">
        <div className="fields paired">
          <ChoiceField
            label="Show"
            choices={{ root: 'Mandates', task: 'Tasks' }}
            value={kind}
            onChange={setKind}
          />
          <ChoiceField
            label="Status"
            choices={{ '': 'Any', ...textsOf(MANDATE_LABELS) }}
            value={status}
            onChange={setStatus}
          />
          <TextField label="Agent" placeholder="Exact name" value={agent} onChange={setAgent} />
        </div>
        <Paged from={pages} empty={empty}>
          {(items) => <Table columns={COLUMNS} rows={items} keyOf={byId} />}
        </Paged>
      </div>
    </Screen>
  );
}
