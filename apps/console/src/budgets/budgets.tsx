import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { SharedBudget } from '#contracts';
import { describeLimit, grouped, money } from '#words';
import { usePages } from '../api/use-pages.js';
import { useResource } from '../api/use-resource.js';
import { LimitBar } from '../mandates/budget-bar.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { DialogButton } from '../ui/buttons.js';
import { Empty, Panel, Screen } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';
import { Table } from '../ui/table.js';
import { SetBudget } from './set-budget.js';

export function Budgets(): ReactNode {
  const pages = usePages(API.budgets.list({ query: { limit: 10 } }));
  const empty = (
    <div className="panel">
      <Empty title="No shared budget yet">Each mandate is bound only by its own caps.</Empty>
    </div>
  );
  return (
    <Screen
      title="Budgets"
      about="Limits that several mandates share. What is reserved counts as used."
      actions={
        useMay('reconcile') && (
          <DialogButton verb="Add a budget" look="primary">
            <SetBudget />
          </DialogButton>
        )
      }
    >
      <Paged from={pages} empty={empty} isByAge={false}>
        {(items) => items.map((budget) => <Card key={budget.name} budget={budget} />)}
      </Paged>
    </Screen>
  );
}

function Card({ budget }: { budget: SharedBudget }): ReactNode {
  const { name, currency, limits, limitUsage, setBy, setAt, timeZone = 'UTC' } = budget;
  const [isOpen, setOpen] = useState(false);
  return (
    <Panel
      title={name}
      about={<Quoted text={`Set by ${setBy.name} on ${when(setAt)}. Its periods begin in ${timeZone}.`} />}
      actions={
        useMay('reconcile') && (
          <DialogButton verb="Change">
            <SetBudget budget={budget} />
          </DialogButton>
        )
      }
    >
      {limitUsage.map((usage, nth) => (
        <LimitBar key={nth} of={usage} currency={currency} />
      ))}
      {limits
        .filter(({ per }) => per)
        .map((limit, nth) => (
          <strong key={nth}>
            <Quoted text={describeLimit(limit, currency)} />
          </strong>
        ))}
      {limitUsage.length > 0 && (
        <div className="actions">
          <button type="button" className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Hide' : 'Show'} the use by agent
          </button>
        </div>
      )}
      {isOpen && <UseByAgent name={name} />}
    </Panel>
  );
}

function UseByAgent({ name }: { name: string }): ReactNode {
  return (
    <Loaded from={useResource(API.budgets.get({ name }))}>
      {({ limitUsage, currency }) => {
        const rows = limitUsage.flatMap((limit) => (limit.byAgent ?? []).map((use) => ({ ...use, limit })));
        return rows.length === 0 ? (
          <p className="muted">No agent has used it in the running periods.</p>
        ) : (
          <Table
            rows={rows}
            columns={[
              { name: 'Agent', cell: ({ agent }) => agent },
              { name: 'Limit', cell: ({ limit }) => describeLimit(limit, currency) },
              { name: 'Payments', kind: 'figure', cell: ({ usedCount }) => grouped(String(usedCount)) },
              { name: 'Used', kind: 'figure', cell: ({ usedAmount }) => money(usedAmount, currency) },
            ]}
          />
        );
      }}
    </Loaded>
  );
}
