import { useEffect, useState, type ReactNode } from 'react';
import type { Payment } from '#contracts';
import { withQuery } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { money, when } from '../text/format.js';
import { RULE_NAMES, STATUS_LABELS, textsOf } from '../text/words.js';
import { binderOf, CheckField, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';

const NO_FILTERS = { status: '', rule: '', agent: '', from: '', to: '', mandateId: '', task: '' };
type Filters = typeof NO_FILTERS;
const TYPING_PAUSE_MS = 250;

const COLUMNS: Column<Payment>[] = [
  {
    name: 'Decided',
    kind: 'tight',
    cell: ({ id, decidedAt }) => <a href={linkTo('trace', id)}>{when(decidedAt)}</a>,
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
  message,
  statusDetail,
  review,
  references,
  status,
  holdExpiresAt,
}: Payment): ReactNode {
  if (rule)
    return (
      <span className="brief detail">
        <strong>{RULE_NAMES[rule]}:</strong> <Quoted text={message} />
      </span>
    );
  const waiting =
    status === 'held' && holdExpiresAt ? `Waits for an approver until ${when(holdExpiresAt)}` : undefined;
  const detail = waiting ?? statusDetail ?? (review && `Reviewed by ${review.by.name}`);
  return detail ? (
    <span className="brief detail">
      <Quoted text={detail} />
    </span>
  ) : (
    references[0] && <code className="muted">{references.at(-1)}</code>
  );
}

/** A day in the browser's zone, or nothing while it is half typed. */
function instantOf(day: string, time: string): string | undefined {
  const date = new Date(`${day}T${time}`);
  return date.getTime() >= 0 ? date.toISOString() : undefined;
}

export function Decisions({ query }: { query: URLSearchParams }): ReactNode {
  const filters = Object.fromEntries(
    Object.keys(NO_FILTERS).map((name) => [name, query.get(name) ?? '']),
  ) as Filters;
  const [isLive, setLive] = useState(true);
  const range = { from: instantOf(filters.from, '00:00'), to: instantOf(filters.to, '23:59:59.999') };
  const pages = usePages<Payment>(
    '/v1/payments',
    { ...filters, ...range, limit: 25 },
    isLive ? LIVE_MS : undefined,
  );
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
        <FilterFields filters={filters} />
        {isFiltered && (
          <p className="muted">
            {(filters.mandateId || filters.task) && (
              <>
                Only under <a href={linkTo('mandates', filters.mandateId || filters.task)}>one mandate</a>
                .{' '}
              </>
            )}
            <a href="#/decisions">Clear the filters</a>
          </p>
        )}
        <Paged from={pages} empty={empty}>
          {(items) => <Table columns={COLUMNS} rows={items} keyOf={byId} />}
        </Paged>
      </div>
    </Screen>
  );
}

/** The filters live in the address, so that a view can be shared and Back returns to it. */
function FilterFields({ filters }: { filters: Filters }): ReactNode {
  const address = withQuery('#/decisions', filters);
  const [typed, setTyped] = useState<Filters>();
  useEffect(() => {
    if (!typed) return undefined;
    const wanted = withQuery('#/decisions', typed);
    if (wanted === address) return setTyped(undefined);
    const timer = setTimeout(() => location.replace(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, address]);
  const bind = binderOf(typed ?? filters, setTyped);
  return (
    <div className="fields paired">
      <ChoiceField label="Status" choices={{ '': 'Any', ...textsOf(STATUS_LABELS) }} {...bind('status')} />
      <ChoiceField label="Stopped by" choices={{ '': 'Any', ...RULE_NAMES }} {...bind('rule')} />
      <TextField label="Agent" placeholder="Exact name" {...bind('agent')} />
      <TextField label="From" type="date" {...bind('from')} />
      <TextField label="To" type="date" {...bind('to')} />
    </div>
  );
}
