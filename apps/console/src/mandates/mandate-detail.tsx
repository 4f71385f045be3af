import { useState, type ReactNode } from 'react';
import type { Mandate, NewApiKey, Payee, StoppedMandate } from '#contracts';
import { post, withQuery } from '../api/http.js';
import { SLOW_MS, useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { counted, money, revealed, when } from '../text/format.js';
import { describeLimit, listed, RAIL_NAMES } from '../text/words.js';
import { Confirm } from '../ui/buttons.js';
import { Facts, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { BudgetBar } from './budget-bar.js';
import { labelOf } from './mandates.js';
import { TaskTree } from './task-tree.js';

const PAYEE_COLUMNS: Column<Payee>[] = [
  {
    name: 'Payee',
    cell: ({ id, name }) => (
      <>
        <Quoted text={name} />
        <small>
          <Quoted text={id} />
        </small>
      </>
    ),
  },
  { name: 'Paid as', kind: 'tight', cell: ({ rail }) => RAIL_NAMES[rail] },
  {
    name: 'Account',
    kind: 'wide',
    cell: ({ account, anyCapture, captures = [] }) => (
      <Quoted text={account ?? (anyCapture ? 'The payer of any capture' : `Captures: ${listed(captures)}`)} />
    ),
  },
];

export function MandateDetail({ id }: { id: string }): ReactNode {
  const mandate = useResource<Mandate>(`/v1/mandates/${encodeURIComponent(id)}`, SLOW_MS);
  if (mandate.data) return <Loaded from={mandate}>{(data) => <Detail mandate={data} />}</Loaded>;
  return (
    <Screen title="Mandate">
      <Loaded from={mandate}>{() => null}</Loaded>
    </Screen>
  );
}

function Detail({ mandate }: { mandate: Mandate }): ReactNode {
  const { id, agent, task, budget, currency } = mandate;
  const [stopped, setStopped] = useState<StoppedMandate>();
  const isAdmin = useMay('administer');
  const links = (
    <>
      {useMay('check') && (
        <a className="button" href={linkTo('try', id)}>
          Try a proposal
        </a>
      )}
      <a className="button" href={withQuery('#/decisions', task === null ? { mandateId: id } : { task: id })}>
        Its decisions
      </a>
    </>
  );
  return (
    <Screen
      title={revealed(task === null ? agent : `${agent} › ${task}`)}
      about={
        <>
          <Badge {...labelOf(mandate)} /> <code>{id}</code>
        </>
      }
      actions={isAdmin && <Controls mandate={mandate} onStopped={setStopped} />}
    >
      {stopped && stopped.status !== 'active' && stopped.inFlightCount > 0 && (
        <Banner
          tone="waiting"
          role="status"
          title={`${counted(stopped.inFlightCount, 'payment')} approved before the stop may still complete`}
        >
          {stopped.inFlight.slice(0, 10).map((payment) => (
            <p key={payment.id}>
              <a href={linkTo('trace', payment.id)}>{money(payment.amount, payment.currency)}</a>
            </p>
          ))}
        </Banner>
      )}
      <Panel title="Budget" actions={links}>
        <BudgetBar budget={budget} currency={currency} />
        {mandate.limitUsage.map((usage, nth) => (
          <p key={nth}>
            <strong>{describeLimit(usage, currency)}.</strong> Used: {money(usage.usedAmount, currency)} in{' '}
            {counted(usage.usedCount, 'payment')}.
            {usage.resetsAt && <span className="muted"> Frees up on {when(usage.resetsAt)}.</span>}
          </p>
        ))}
      </Panel>
      <div className="columns top-aligned">
        <Panel title="Terms">
          <TermFacts mandate={mandate} />
        </Panel>
        <div className="stack">
          <Panel title="Payees">
            <Table columns={PAYEE_COLUMNS} rows={mandate.payees} keyOf={byId} />
          </Panel>
          {isAdmin && task === null && <AgentKey agent={agent} />}
        </div>
      </div>
      <Panel title="Tasks" about="Narrower mandates for one job each. What they spend also counts here.">
        <TaskTree parentId={id} />
      </Panel>
    </Screen>
  );
}

function TermFacts({ mandate }: { mandate: Mandate }): ReactNode {
  const { currency, approvalAbove } = mandate;
  const link = (id: string | null | undefined, text: string): ReactNode =>
    id && <a href={linkTo('mandates', id)}>{text}</a>;
  const tiers = [
    ...(approvalAbove ? [`Above ${money(approvalAbove, currency)}`] : []),
    ...(mandate.approvals ?? []).map(
      ({ above, within, count, groups }) =>
        `Above ${money(above, currency)}${within ? ` within ${within}` : ''}: ${count}${groups ? ` from ${groups.join(' or ')}` : ''}`,
    ),
  ];
  return (
    <Facts
      of={{
        'Per payment': money(mandate.maxPerPayment, currency),
        'In all': money(mandate.maxTotal, currency),
        Name: mandate.name && <Quoted text={mandate.name} />,
        'A person approves': <Quoted text={tiers.join('; ') || 'Never'} />,
        'Payee groups': mandate.payeeGroups && <Quoted text={mandate.payeeGroups.join(', ')} />,
        'Shared budgets': mandate.budgets && <Quoted text={mandate.budgets.join(', ')} />,
        'Other limits': mandate.limits
          ?.filter(({ per }) => per)
          .map((limit) => describeLimit(limit, currency))
          .join('; '),
        Evidence: mandate.requireEvidence ? 'Must show the amount and the payee' : 'Optional',
        Audiences: <Quoted text={mandate.audiences.join(', ')} />,
        Intents: <Quoted text={mandate.intents.join(', ')} />,
        'Valid from': when(mandate.validFrom),
        'Valid until': when(mandate.validUntil),
        'Limits reset in': mandate.limitUsage.length > 0 && (mandate.timeZone ?? 'UTC'),
        Issued: when(mandate.createdAt),
        'Opened under': link(mandate.parentId, 'Its parent'),
        Amends: link(mandate.supersedes, 'An earlier mandate'),
        'Superseded by': link(mandate.supersededBy, 'A later mandate'),
      }}
    />
  );
}

function Controls({
  mandate: { id, status, task },
  onStopped,
}: {
  mandate: Mandate;
  onStopped: (stopped: StoppedMandate) => void;
}): ReactNode {
  if (status === 'revoked' || status === 'superseded') return null;
  const change = (verb: string) => (reason?: string) =>
    post<StoppedMandate>(`/v1/mandates/${id}/${verb}`, { reason }).then(onStopped);
  const noun = task === null ? 'mandate' : 'task';
  return (
    <>
      {task === null && (
        <a className="button" href={linkTo('issue', id)}>
          Amend
        </a>
      )}
      {status === 'paused' ? (
        <Confirm
          key="resume"
          verb="Resume"
          question={`Resume this ${noun}?`}
          note="optional"
          act={change('resume')}
        />
      ) : (
        <Confirm
          key="pause"
          verb="Pause"
          question={`Pause this ${noun}?`}
          note="optional"
          act={change('pause')}
        >
          <p>Proposals under it and its tasks are refused until you resume it.</p>
        </Confirm>
      )}
      <Confirm
        verb="Revoke"
        question={`Revoke this ${noun} for good?`}
        look="danger"
        note="optional"
        act={change('revoke')}
      >
        <p>
          This cannot be undone, and it ends its tasks too. Payments that are approved already may still
          complete.
        </p>
      </Confirm>
    </>
  );
}

function AgentKey({ agent }: { agent: string }): ReactNode {
  const [made, setMade] = useState<NewApiKey>();
  const make = (): Promise<void> => post<NewApiKey>('/v1/keys', { name: agent, role: 'agent' }).then(setMade);
  const button = (
    <Confirm verb="Make a key" question={revealed(`Make a key for ${agent}?`)} act={make}>
      <p>Whoever holds it can spend under every mandate of this agent.</p>
    </Confirm>
  );
  return (
    <Panel title="The agent's key" about="It needs one to propose payments." actions={button}>
      {made && (
        <Banner tone="good" role="status" title="Copy it now: it is shown once">
          <code className="secret">{made.key}</code>
        </Banner>
      )}
    </Panel>
  );
}
