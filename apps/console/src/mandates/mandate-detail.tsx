import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Mandate, NewApiKey, Payee } from '#contracts';
import { describeTerms, destinationOf } from '#spending/terms';
import { RAIL_NAMES } from '#words';
import { useResource } from '../api/use-resource.js';
import { makeKey, NewKeySecret } from '../keys/new-key.js';
import { linkTo, listOf } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { Waiting } from '../stops/lift.js';
import { exactly, when } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { TextField } from '../ui/fields.js';
import { Facts, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Banner, Lines, Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';
import { byId, Table, type Column } from '../ui/table.js';
import { BudgetBar, LimitBar } from './budget-bar.js';
import { Controls, filtersUnder } from './controls.js';
import { labelOf, titleOf } from './mandates.js';
import { TaskTree } from './task-tree.js';
import { Versions } from './versions.js';

const PAGE_PAYEES = 8;
const PAYEE_COLUMNS: Column<Payee>[] = [
  { name: 'Payee', cell: ({ id, name }) => <Lines main={name} under={id} /> },
  { name: 'Account', cell: (payee) => <Lines main={destinationOf(payee)} under={RAIL_NAMES[payee.rail]} /> },
];

export function MandateDetail({ id }: { id: string }): ReactNode {
  const mandate = useResource(API.mandates.get({ id }));
  if (mandate.data) return <Loaded from={mandate}>{(data) => <Detail mandate={data} />}</Loaded>;
  return (
    <Screen title="Mandate">
      <Loaded from={mandate}>{() => null}</Loaded>
    </Screen>
  );
}

function Detail({ mandate }: { mandate: Mandate }): ReactNode {
  const { id, agent, task, parentId, stoppedAbove, supersededBy, status } = mandate;
  const isAdmin = useMay('administer');
  const parent = parentId && <Link to={linkTo('mandates', parentId)}>Its parent</Link>;
  return (
    <Screen
      title={titleOf(mandate)}
      about={
        <>
          <Badge {...labelOf(mandate)} /> <code>{id}</code>
        </>
      }
      actions={isAdmin && <Controls mandate={mandate} />}
    >
      <Waiting waiting={mandate.waiting} filters={filtersUnder(mandate)} />
      {stoppedAbove && (
        <Banner tone="waiting" title={`This task allows nothing, because a mandate above it is ${status}`}>
          <Link to={linkTo('mandates', stoppedAbove.mandateId)}>Open that mandate</Link>
          {status === 'paused' && ' to resume it.'}
        </Banner>
      )}
      {supersededBy && (
        <Banner tone="quiet" title="This version is no longer in force">
          <Link to={linkTo('mandates', supersededBy)}>Open the one that replaced it</Link>
        </Banner>
      )}
      <BudgetPanel mandate={mandate} />
      <div className="columns top-aligned">
        <Panel title="Terms">
          <div className="lines">
            <Facts
              of={{
                ...describeTerms(mandate, exactly),
                Issued: when(mandate.createdAt),
                'Opened under': parent,
              }}
            />
          </div>
        </Panel>
        <div className="stack">
          <PayeesPanel mandate={mandate} />
          {isAdmin && task === null && <AgentKey agent={agent} />}
        </div>
      </div>
      <Panel title="Tasks" about="Narrower mandates for one job each. What they spend also counts here.">
        <TaskTree parentId={id} />
      </Panel>
      {task === null && <Versions of={mandate} />}
    </Screen>
  );
}

function BudgetPanel({ mandate }: { mandate: Mandate }): ReactNode {
  const { id, task, rootId, supersededBy, limitUsage, currency } = mandate;
  // The same payments as the bar counts.
  const scope = task !== null ? { task: id } : supersededBy ? { versionId: id } : { rootId };
  const links = (
    <>
      {useMay('check') && (
        <Link className="button" to={linkTo('try', id)}>
          Try a proposal
        </Link>
      )}
      <Link className="button" to={listOf('decisions', scope)}>
        Its decisions
      </Link>
    </>
  );
  return (
    <Panel title="Budget" actions={links}>
      <BudgetBar of={mandate} />
      {!supersededBy && limitUsage.map((usage, nth) => <LimitBar key={nth} of={usage} currency={currency} />)}
    </Panel>
  );
}

function PayeesPanel({ mandate: { payees, payeeGroups = [] } }: { mandate: Mandate }): ReactNode {
  const [sought, setSought] = useState('');
  const found = payees.filter(({ id, name, account }) =>
    `${id} ${name} ${account ?? ''}`.toLowerCase().includes(sought.toLowerCase()),
  );
  return (
    <Panel title="Payees">
      {payeeGroups.map((group) => (
        <Link key={group} to={listOf('payees', { group })}>
          <Quoted text={`The directory's group ${group}`} />
        </Link>
      ))}
      {payees.length > PAGE_PAYEES && <TextField label="Find a payee" value={sought} onChange={setSought} />}
      {found.length > 0 ? (
        <Table columns={PAYEE_COLUMNS} rows={found} keyOf={byId} pageRows={PAGE_PAYEES} />
      ) : (
        <p className="muted">{sought ? 'No payee matches.' : 'The terms list none themselves.'}</p>
      )}
    </Panel>
  );
}

function AgentKey({ agent }: { agent: string }): ReactNode {
  const [made, setMade] = useState<NewApiKey>();
  const make = async (): Promise<Receipt> => {
    setMade(await makeKey({ name: agent, roles: ['agent'] }));
    return { title: `You made a key for ${agent}` };
  };
  const button = (
    <Confirm verb="Make a key" question={`Make a key for ${agent}?`} act={make}>
      <p>Whoever holds it can spend under every mandate of this agent.</p>
    </Confirm>
  );
  return (
    <Panel title="The agent's key" about="It needs one to propose payments." actions={button}>
      {made && <NewKeySecret of={made} />}
    </Panel>
  );
}
