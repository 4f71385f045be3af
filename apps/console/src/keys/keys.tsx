import { useContext, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { ApiKey, Role } from '#contracts';
import { post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { linkTo, useFilters } from '../shell/address.js';
import { CallerContext, rolesOf, useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { binderOf, ChoiceField, TextField } from '../ui/fields.js';
import { Empty, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge, Banner, Lines } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { NewKey, ROLE_NAMES } from './new-key.js';
import { decisionsOfKey, receiptOfRevocation } from './revocation.js';

const hasExpired = ({ expiresAt }: ApiKey): boolean =>
  expiresAt !== null && Date.parse(expiresAt) <= Date.now();

function statusOf(key: ApiKey): ReactNode {
  const { revokedAt, parentRevokedAt, expiresAt, taskId } = key;
  if (revokedAt) return <Lines main={<Badge tone="bad" text="Revoked" />} under={when(revokedAt)} />;
  if (parentRevokedAt)
    return <Lines main={<Badge tone="bad" text="Revoked with its parent" />} under={when(parentRevokedAt)} />;
  if (hasExpired(key))
    return <Lines main={<Badge tone="quiet" text="Expired" />} under={expiresAt && when(expiresAt)} />;
  // A task's key also ends when the key that opened the task expires, or its sign-in rule is removed, which the list does not show.
  const badge = taskId ? <Badge tone="quiet" text="Not revoked" /> : <Badge tone="good" text="Valid" />;
  return <Lines main={badge} under={expiresAt && `Until ${when(expiresAt)}`} />;
}

const COLUMNS: Column<ApiKey>[] = [
  { name: 'Name', kind: 'wide', cell: ({ name, id }) => <Lines main={name} under={id} /> },
  {
    name: 'Roles',
    cell: (key) => (
      <Lines
        main={rolesOf(key)
          .map((role) => ROLE_NAMES[role])
          .join(', ')}
        under={
          key.taskId ? (
            <Link to={linkTo('mandates', key.taskId)}>For one task</Link>
          ) : (
            key.groups && `In ${key.groups.join(', ')}`
          )
        }
      />
    ),
  },
  { name: 'Made', kind: 'tight', cell: ({ createdAt }) => when(createdAt) },
  { name: 'Status', kind: 'tight', cell: statusOf },
  {
    name: 'Payments',
    kind: 'tight',
    cell: ({ id, role }) => role === 'agent' && <Link to={decisionsOfKey(id)}>Show</Link>,
  },
];
const REVOKE_COLUMN: Column<ApiKey> = {
  name: 'Action',
  kind: 'figure',
  cell: (key) => !key.revokedAt && !key.parentRevokedAt && !hasExpired(key) && <Revoke of={key} />,
};

function Revoke({ of: { id, name, createdAt } }: { of: ApiKey }): ReactNode {
  return (
    <Confirm
      verb="Revoke"
      question={`Revoke the key of ${name}?`}
      look="danger"
      act={() => post(API.keys.revoke({ id })).then(receiptOfRevocation)}
    >
      <p>
        It was made on {when(createdAt)}. It stops working at once and for good, as do the keys of tasks that
        it opened. Their held payments end, as do the unsent ones that they proposed or approved.
      </p>
      {useContext(CallerContext)?.id === id && (
        <Banner tone="waiting" title="You are signed in with this key, and will be signed out" />
      )}
    </Confirm>
  );
}

export function Keys(): ReactNode {
  const [filters, setFilters] = useFilters<{ name: string; role: Role | '' }>({ name: '', role: '' });
  const bind = binderOf(filters, setFilters);
  const pages = usePages(API.keys.list({ query: { ...filters, limit: 25 } }));
  const isAdmin = useMay('administer');
  return (
    <Screen
      title="Keys"
      about="Who can call Outlay with a key. People who sign in with the identity provider need none."
    >
      {isAdmin && <NewKey />}
      <div className="panel">
        <div className="fields paired">
          <TextField label="Key of" placeholder="Exact name" {...bind('name')} />
          <ChoiceField label="Role" choices={{ '': 'Any', ...ROLE_NAMES }} {...bind('role')} />
        </div>
        <Paged from={pages} empty={<Empty title="No key matches these filters" />}>
          {(items) => (
            <Table columns={isAdmin ? [...COLUMNS, REVOKE_COLUMN] : COLUMNS} rows={items} keyOf={byId} />
          )}
        </Paged>
      </div>
    </Screen>
  );
}
