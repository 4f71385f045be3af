import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Payment, PaymentStatus, Rule } from '#contracts';

import { money, reasonName, RULE_NAMES, STATUS_LABELS, textsOf, withMoney } from '#words';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS } from '../api/use-resource.js';
import { linkTo, useFilters } from '../shell/address.js';
import { boundsOf, LOCAL_ZONE, when } from '../text/format.js';
import { binderOf, CheckField, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';

const NO_FILTERS = {
  status: '' as PaymentStatus | '',
  rule: '' as Rule | '',
  agent: '',
  keyId: '',
  from: '',
  to: '',
  zone: '',
  mandateId: '',
  rootId: '',
  versionId: '',
  task: '',
  waiting: '' as 'true' | '',
};
type Filters = typeof NO_FILTERS;

const COLUMNS: Column<Payment>[] = [
  {
    name: 'Decided',
    kind: 'tight',
    cell: ({ id, decidedAt }) => <Link to={linkTo('trace', id)}>{when(decidedAt)}</Link>,
  },
  { name: 'Status', kind: 'tight', cell: ({ status }) => <Badge {...STATUS_LABELS[status]} /> },
  {
    name: 'Amount',
    kind: 'figure',
    cell: ({ amount, currency }) => (
      <strong>
        <Quoted text={money(amount, currency.slice(0, 12))} />
      </strong>
    ),
  },
  {
    name: 'Payee',
    cell: ({ payeeName, payee }) => (
      <span className="brief">
        <Quoted text={payeeName ?? payee} />
      </span>
    ),
  },
  {
    name: 'Agent',
    kind: 'wide',
    cell: ({ agent, task }) => (
      <>
        <Quoted text={agent} />
        {task && (
          <small className="brief">
            <Quoted text={task} />
          </small>
        )}
      </>
    ),
  },
  { name: 'Detail', kind: 'wide', cell: detailOf },
];

function detailOf({
  rule,
  reason,
  message,
  statusDetail,
  review,
  references,
  status,
  holdExpiresAt,
  payAt,
  stop,
}: Payment): ReactNode {
  if (rule)
    return (
      <span className="brief detail">
        <strong>{RULE_NAMES[rule]}:</strong> <Quoted text={withMoney(message)} />
      </span>
    );
  const waiting =
    status === 'held' && holdExpiresAt
      ? `${reason ? `${reasonName(reason)}. ` : ''}Waits for an approver until ${when(holdExpiresAt)}`
      : undefined;
  const stopped = stop?.effect === 'wait' ? `Waits until the ${stop.cause} is lifted` : undefined;
  const scheduled = status === 'scheduled' && payAt ? `To be sent ${when(payAt)}` : undefined;
  const detail =
    waiting ?? stopped ?? scheduled ?? statusDetail ?? (review && `Reviewed by ${review.by.name}`);
  return detail ? (
    <span className="brief detail">
      <Quoted text={detail} />
    </span>
  ) : (
    references[0] && <code className="muted">{references.at(-1)}</code>
  );
}

/** The address names the zone of its days, or else they are UTC's, so that it shows everyone the same rows. */
function rangeOf({ from, to, zone }: Filters): { from?: string; to?: string } {
  return { from: boundsOf(from, zone || 'UTC')?.first, to: boundsOf(to, zone || 'UTC')?.last };
}

/** No rows are shown for a day that cannot be read: leaving it out would show others. */
const problemWith = (filters: Filters, bound: 'from' | 'to'): string | undefined =>
  filters[bound] && !rangeOf(filters)[bound] ? `This is not a day in ${filters.zone || 'UTC'}.` : undefined;

function scopeOf({ mandateId, rootId, versionId, task }: Filters): ReactNode {
  const id = mandateId || rootId || versionId || task;
  const extent = rootId ? ', with all its versions and tasks' : mandateId ? '' : ', with its tasks';
  return (
    id && (
      <>
        Only under <Link to={linkTo('mandates', id)}>one {task ? 'task' : 'mandate'}</Link>
        {extent}.{' '}
      </>
    )
  );
}

export function Decisions(): ReactNode {
  const [filters, setFilters] = useFilters(NO_FILTERS);
  const [isLive, setLive] = useState(true);
  const isReadable = !problemWith(filters, 'from') && !problemWith(filters, 'to');
  const query = {
    ...filters,
    waiting: filters.waiting || undefined,
    zone: undefined,
    ...rangeOf(filters),
    limit: 25,
  };
  const pages = usePages(isReadable ? API.payments.list({ query }) : undefined, isLive ? LIVE_MS : 'never');
  const isFiltered = Object.values(filters).some(Boolean);
  const empty = isFiltered ? (
    <Empty title="No decision matches these filters" />
  ) : (
    <Empty title="No decisions yet">Each payment that an agent proposes appears here, refusals too.</Empty>
  );
  return (
    <Screen
      title="Decisions"
      about="Every proposal and what became of it, newest first."
      actions={<CheckField label="Update live" value={isLive} onChange={setLive} />}
    >
      <div className="panel plain-rows">
        <FilterFields filters={filters} onChange={setFilters} />
        {isFiltered && (
          <p className="muted">
            {filters.waiting && 'Only payments that wait for a pause or the freeze to be lifted. '}
            {scopeOf(filters)}
            {(filters.from || filters.to) && <Quoted text={`Days are in ${filters.zone || 'UTC'}. `} />}
            <Link to="/decisions">Clear the filters</Link>
          </p>
        )}
        {isReadable && (
          <Paged from={pages} empty={empty}>
            {(items) => <Table columns={COLUMNS} rows={items} keyOf={byId} />}
          </Paged>
        )}
      </div>
    </Screen>
  );
}

function FilterFields({
  filters,
  onChange,
}: {
  filters: Filters;
  onChange: (filters: Filters) => void;
}): ReactNode {
  const zone = filters.from || filters.to ? filters.zone : LOCAL_ZONE;
  const bind = binderOf(filters, (changed) =>
    onChange({ ...changed, zone: changed.from || changed.to ? zone : '' }),
  );
  return (
    <div className="fields paired">
      <ChoiceField label="Status" choices={{ '': 'Any', ...textsOf(STATUS_LABELS) }} {...bind('status')} />
      <ChoiceField label="Stopped by" choices={{ '': 'Any', ...RULE_NAMES }} {...bind('rule')} />
      <TextField label="Agent" placeholder="Exact name" {...bind('agent')} />
      <TextField label="Key" placeholder="Its id" {...bind('keyId')} />
      <TextField label="From" type="date" problem={problemWith(filters, 'from')} {...bind('from')} />
      <TextField label="To" type="date" problem={problemWith(filters, 'to')} {...bind('to')} />
    </div>
  );
}
