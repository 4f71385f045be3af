import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API, type QueryFor } from '#api';
import type { Finding, Page } from '#contracts';
import { counted, FINDING_NAMES, withMoney } from '#words';
import { get } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { useResource } from '../api/use-resource.js';
import { linkTo, useFilters } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { totalOf, when } from '../text/format.js';
import { DialogButton } from '../ui/buttons.js';
import { binderOf, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Panel } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Failure, Lines, Quoted } from '../ui/marks.js';
import { useSelection, type Selection } from '../ui/selection.js';
import { AMOUNT_COLUMN, byId, Table, type Column } from '../ui/table.js';
import { Accept, FindingActions, subjectOf, useIsAcceptable } from './finding-actions.js';

type Query = QueryFor<typeof API.findings.list>;
type Filters = {
  findings: string;
  status: Finding['status'];
  kind: Finding['kind'] | '';
  counterparty: string;
};

/** As many as the API accepts in one call. */
const AT_ONCE = 500;
const STATUS_NAMES = {
  open: 'Open',
  explained: 'Explained',
  accepted: 'Accepted',
  expected: 'Expected',
  closed: 'Closed',
};

const NOTE_VERBS: Readonly<Record<Finding['notes'][number]['action'] | 'expected', string>> = {
  explained: 'Explained',
  'acceptance-proposed': 'Proposed',
  accepted: 'Accepted',
  'acceptance-withdrawn': 'Taken back',
  expected: 'Expected',
};

function About({
  of: { kind, message, paymentId, notes, accountedFor, proposedAcceptance },
}: {
  of: Finding;
}): ReactNode {
  const category = (proposedAcceptance ?? accountedFor)?.category;
  return (
    <>
      <strong>{FINDING_NAMES[kind]}</strong> {category && <Quoted text={`(${category})`} />}{' '}
      {proposedAcceptance && <Badge tone="waiting" text="Waits for a second person" />}
      <p>
        <Quoted text={withMoney(message)} />{' '}
        {paymentId && <Link to={linkTo('trace', paymentId)}>Trace it</Link>}
      </p>
      {[
        ...notes,
        ...(accountedFor?.how === 'expected' ? [{ ...accountedFor, action: 'expected' as const }] : []),
      ].map(({ action, by, at, note }, index) => (
        <small key={index}>
          <Quoted text={`${NOTE_VERBS[action]} by ${by.name}, ${when(at)}: ${note}`} />
        </small>
      ))}
    </>
  );
}

const COLUMNS: Column<Finding>[] = [
  AMOUNT_COLUMN,
  {
    name: 'Paid to',
    kind: 'wide',
    cell: ({ counterparty, at }) => <Lines main={counterparty ?? 'PayPal names nobody'} under={when(at)} />,
  },
  { name: 'Finding', kind: 'wide', cell: (finding) => <About of={finding} /> },
];
const ACTIONS_COLUMN: Column<Finding> = {
  name: 'Action',
  kind: 'figure',
  cell: (finding) => <FindingActions of={finding} />,
};

export function Findings({ period }: { period: Query }): ReactNode {
  const [filters, setFilters] = useFilters<Filters>({
    findings: 'period',
    status: 'open',
    kind: '',
    counterparty: '',
  });
  const bind = binderOf(filters, setFilters);
  const { findings: extent, ...conditions } = filters;
  const query = { ...conditions, ...(extent !== 'all' && period) };
  const pages = usePages(API.findings.list({ query: { ...query, limit: 10 } }));
  const selection = useSelection<Finding>(JSON.stringify(query));
  const [mayReconcile, isAcceptable] = [useMay('reconcile'), useIsAcceptable()];
  const isEmptyPeriod = extent !== 'all' && pages.data?.items.length === 0;
  const elsewhere = useResource(
    isEmptyPeriod ? API.findings.list({ query: { ...conditions, limit: 1 } }) : undefined,
  ).data;
  const empty = (
    <Empty
      title={`No ${filters.status} findings${filters.kind || filters.counterparty ? ' match' : ''}${extent === 'all' ? '' : ' in this period'}`}
    >
      {elsewhere?.items.length ? (
        <button type="button" className="link" onClick={() => bind('findings').onChange('all')}>
          Show those of other periods
        </button>
      ) : (
        'This says nothing about time that nobody has looked at.'
      )}
    </Empty>
  );
  const columns = mayReconcile
    ? [selection.column((each) => isAcceptable(each) && subjectOf(each)), ...COLUMNS, ACTIONS_COLUMN]
    : COLUMNS;
  return (
    <Panel title="Findings" about="Where PayPal's records and the ledger disagree">
      <div className="fields paired">
        <ChoiceField label="Show" choices={STATUS_NAMES} {...bind('status')} />
        <ChoiceField
          label="Of"
          choices={{ period: 'This period', all: 'Any period' }}
          {...bind('findings')}
        />
        <ChoiceField label="Kind" choices={{ '': 'Any', ...FINDING_NAMES }} {...bind('kind')} />
        <TextField label="Paid to" placeholder="Whole address or name" {...bind('counterparty')} />
      </div>
      {mayReconcile && (selection.items.length > 0 || pages.data?.items.some(isAcceptable)) && (
        <BulkActions selection={selection} query={query} />
      )}
      <Paged from={pages} empty={empty}>
        {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
      </Paged>
    </Panel>
  );
}

function BulkActions({
  selection: { items, set },
  query,
}: {
  selection: Selection<Finding>;
  query: Query;
}): ReactNode {
  const [all, isAcceptable] = [useAction<Page<Finding>>(), useIsAcceptable()];
  const selectAll = async (): Promise<Page<Finding>> => {
    const page = await get(API.findings.list({ query: { ...query, limit: AT_ONCE } }));
    set(page.items.filter(isAcceptable));
    return page;
  };
  return (
    <div className="actions">
      <button type="button" aria-disabled={all.isBusy} onClick={() => all.run(selectAll)}>
        Select all that can be accepted
      </button>
      {items.length > 0 && (
        <>
          <DialogButton verb={`Accept ${counted(items.length, 'finding')}`} look="primary">
            <Accept findings={items} onDone={() => set([])} />
          </DialogButton>
          <button type="button" onClick={() => set([])}>
            Select none
          </button>
          <Quoted
            text={`${totalOf(items)}${all.result?.next ? `, of the newest ${AT_ONCE}. There are more.` : ''}`}
          />
        </>
      )}
      <Failure of={all} />
    </div>
  );
}
