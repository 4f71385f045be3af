import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API, itemsOf } from '#api';
import type { DirectoryPayee, PayeeResults, PayeeStatus } from '#contracts';
import { counted, textsOf, type Label } from '#words';
import { get, post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { linkTo, useFilters } from '../shell/address.js';
import { useIsMe, useMay } from '../shell/caller.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import { binderOf, CheckField, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Failure, Lines, Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';
import { useSelection, type Selection } from '../ui/selection.js';
import { byId, Table, type Column } from '../ui/table.js';
import { PayeeRequest } from './request.js';

const AT_ONCE = 500;
const LABELS: Readonly<Record<PayeeStatus, Label>> = {
  pending: { tone: 'waiting', text: 'Waits for approval' },
  approved: { tone: 'good', text: 'Approved' },
  rejected: { tone: 'quiet', text: 'Rejected' },
  suspended: { tone: 'bad', text: 'Suspended' },
};

export function labelOf({
  status,
  changesAccount,
  suspension,
  rejectedBefore,
  cautions,
}: DirectoryPayee): Label {
  if (status !== 'pending') return LABELS[status];
  if (changesAccount) return { tone: 'doubt', text: 'A new account waits' };
  if (suspension) return { tone: 'bad', text: 'Suspended, asked for again' };
  if (rejectedBefore) return { tone: 'bad', text: 'Rejected, asked for again' };
  return cautions.length > 0 ? { tone: 'doubt', text: 'Needs a look' } : LABELS.pending;
}

/** For a request that changes the account: where its id or its name is paid now. */
export function oldAccountOf({
  account,
  inForce,
  otherAccounts: [other],
}: DirectoryPayee): string | undefined {
  return (inForce && (inForce.account !== account || !other) ? inForce : other)?.account;
}

const COLUMNS: Column<DirectoryPayee>[] = [
  {
    name: 'Payee',
    cell: ({ id, name }) => (
      <Lines
        main={
          <Link to={linkTo('payees', id)}>
            <Quoted text={name} />
          </Link>
        }
        under={id}
      />
    ),
  },
  { name: 'Status', kind: 'tight', cell: (payee) => <Badge {...labelOf(payee)} /> },
  {
    name: 'Account',
    kind: 'wide',
    cell: (payee) =>
      payee.changesAccount ? (
        <Lines main={oldAccountOf(payee)} under={`Asked for: ${payee.account}`} />
      ) : (
        <Lines main={payee.account} />
      ),
  },
  { name: 'Groups', cell: ({ groups }) => groups.join(', ') },
];

type Filters = { search: string; status: PayeeStatus | ''; group: string };

export function Payees(): ReactNode {
  const [filters, setFilters] = useFilters<Filters>({ search: '', status: '', group: '' });
  const bind = binderOf(filters, setFilters);
  const pages = usePages(API.payees.list({ query: { ...filters, limit: 25 } }));
  const selection = useSelection<DirectoryPayee>(JSON.stringify(filters));
  const [mayApprove, isMe] = [useMay('approve'), useIsMe()];
  // A request with cautions is approved only on its own page.
  const isRoutine = ({ status, cautions, askedBy, joinedBy = [] }: DirectoryPayee): boolean =>
    mayApprove && status === 'pending' && cautions.length === 0 && ![askedBy, ...joinedBy].some(isMe);
  const hasRoutine = selection.items.length > 0 || pages.data?.items.some(isRoutine);
  const columns = hasRoutine
    ? [selection.column((payee) => isRoutine(payee) && payee.name), ...COLUMNS]
    : COLUMNS;
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty title="No payee matches these filters" />
  ) : (
    <Empty title="The directory is empty">
      Ask for a payee here, or import a list with <code>outlay payee import</code>.
    </Empty>
  );
  return (
    <Screen
      title="Payees"
      about="The directory that mandates share. One person asks for a payee, and another approves it."
      actions={
        useMay('askForPayees') && (
          <DialogButton verb="Ask for a payee" look="primary">
            <PayeeRequest />
          </DialogButton>
        )
      }
    >
      <div className="panel">
        <div className="fields paired">
          <TextField label="Find" placeholder="Part of a name or id" {...bind('search')} />
          <ChoiceField label="Status" choices={{ '': 'Any', ...textsOf(LABELS) }} {...bind('status')} />
          <TextField label="Group" placeholder="Exact name" {...bind('group')} />
        </div>
        {hasRoutine && <BulkApproval selection={selection} filters={filters} isRoutine={isRoutine} />}
        <Paged from={pages} empty={empty} isByAge={false}>
          {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
        </Paged>
      </div>
    </Screen>
  );
}

function receiptFor({ items }: PayeeResults): Receipt {
  const all = items.filter(({ result }) => result === 'refused');
  // By a colleague, or by an attempt whose reply was lost.
  const refused = all.filter(({ detail }) => !detail?.startsWith('The payee is approved'));
  const [mine, earlier] = [items.length - all.length, all.length - refused.length];
  const parts = [
    (mine > 0 || earlier === 0) && `You approved ${counted(mine, 'payee')}`,
    earlier > 0 && `${counted(earlier, 'payee')} had been approved already`,
    refused.length > 0 && `${refused.length} could not be approved`,
  ];
  return {
    tone: refused.length > 0 ? 'doubt' : 'good',
    title: parts.filter(Boolean).join('; '),
    detail: refused
      .slice(0, 3)
      .map(({ id, detail }) => `${id}: ${detail}`)
      .join(' '),
  };
}

function BulkApproval({
  selection: { items, set },
  filters,
  isRoutine,
}: {
  selection: Selection<DirectoryPayee>;
  filters: Filters;
  isRoutine: (payee: DirectoryPayee) => boolean;
}): ReactNode {
  const all = useAction();
  const [includesAgents, setIncludesAgents] = useState(false);
  const selectAll = async (): Promise<void> => {
    const found: DirectoryPayee[] = [];
    const pending = API.payees.list({ query: { ...filters, status: 'pending', limit: AT_ONCE } });
    for await (const payee of itemsOf(pending, get)) {
      if (isRoutine(payee) && (includesAgents || payee.askedBy.role !== 'agent')) found.push(payee);
      if (found.length === AT_ONCE) break;
    }
    set(found);
  };
  const approve = async (note?: string): Promise<Receipt> => {
    const body = {
      ids: items.map(byId),
      versions: items.map(({ version }) => version),
      routineOnly: true,
      note,
    };
    const results = await post(API.payees.approveMany({ body }));
    set([]);
    return receiptFor(results);
  };
  const some = counted(items.length, 'payee');
  return (
    <div className="actions">
      <button type="button" aria-disabled={all.isBusy} onClick={() => all.run(selectAll)}>
        Select up to {AT_ONCE} requests
      </button>
      <CheckField label="Agents' requests too" value={includesAgents} onChange={setIncludesAgents} />
      {items.length > 0 && (
        <>
          <Confirm
            verb={`Approve ${some}`}
            question={`Approve ${some}?`}
            look="primary"
            note="optional"
            act={approve}
            isWide
          >
            <p>Mandates that name one of their groups may then pay these accounts.</p>
            <Table
              rows={items}
              keyOf={byId}
              pageRows={8}
              columns={[
                { name: 'Payee', cell: ({ name }) => name },
                ...COLUMNS.slice(2),
                { name: 'Asked by', cell: ({ askedBy }) => `${askedBy.name} (${askedBy.role})` },
              ]}
            />
          </Confirm>
          <button type="button" onClick={() => set([])}>
            Select none
          </button>
        </>
      )}
      <Failure of={all} />
    </div>
  );
}
