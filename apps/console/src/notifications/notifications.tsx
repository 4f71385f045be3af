import type { ReactNode } from 'react';
import { API } from '#api';
import type { Delivery, Receiver } from '#contracts';
import { counted, withMoney, type Label } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { Empty, Panel, Screen } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Badge, Failure, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { AddReceiver, FORMAT_NAMES, KIND_NAMES } from './add-receiver.js';

const RECEIVER_COLUMNS: Column<Receiver>[] = [
  {
    name: 'Receiver',
    cell: ({ name, origin }) => (
      <>
        <strong>
          <Quoted text={name} />
        </strong>
        <small>{origin}</small>
      </>
    ),
  },
  { name: 'Format', kind: 'tight', cell: ({ format }) => FORMAT_NAMES[format] },
  { name: 'Told about', kind: 'wide', cell: ({ kinds }) => kinds.map((kind) => KIND_NAMES[kind]).join(', ') },
];
const ACTIONS_COLUMN: Column<Receiver> = {
  name: 'Actions',
  kind: 'wide',
  cell: (receiver) => <ReceiverActions {...receiver} />,
};

function labelOf({ status, lastFailure }: Delivery): Label {
  if (status === 'pending')
    return lastFailure ? { tone: 'waiting', text: 'Retrying' } : { tone: 'moving', text: 'Sending' };
  return status === 'delivered' ? { tone: 'good', text: 'Delivered' } : { tone: 'bad', text: 'Abandoned' };
}

export function Notifications(): ReactNode {
  const receivers = useResource(API.notifications.list());
  const isAdmin = useMay('administer');
  const columns = isAdmin ? [...RECEIVER_COLUMNS, ACTIONS_COLUMN] : RECEIVER_COLUMNS;
  return (
    <Screen title="Notifications" about="Where Outlay sends word when something needs a person.">
      <Panel title="Receivers">
        <Loaded from={receivers}>
          {({ items }) =>
            items.length > 0 ? (
              <Table columns={columns} rows={items} keyOf={byId} />
            ) : (
              <Empty title="Nobody is notified yet" />
            )
          }
        </Loaded>
      </Panel>
      {isAdmin && receivers.data && <AddReceiver allowedHosts={receivers.data.allowedHosts} />}
      <DeliveryLog receivers={receivers.data?.items ?? []} />
    </Screen>
  );
}

function ReceiverActions({ id, name }: Receiver): ReactNode {
  const test = useAction();
  const isGone = async (): Promise<boolean> =>
    !(await get(API.notifications.list())).items.some((each) => each.id === id);
  return (
    <div className="actions">
      <button
        type="button"
        aria-disabled={test.isBusy}
        onClick={() => test.run(() => post(API.notifications.test({ id })))}
      >
        Send a test
      </button>
      <Confirm
        verb="Remove"
        question={`Remove ${name}?`}
        look="danger"
        act={() =>
          orReadBack<unknown>(post(API.notifications.remove({ id })), isGone).then(() => ({
            tone: 'quiet',
            title: `You removed ${name}`,
          }))
        }
      >
        <p>What has not been delivered to it yet is dropped.</p>
      </Confirm>
      <Failure of={test} />
    </div>
  );
}

function DeliveryLog({ receivers }: { receivers: readonly Receiver[] }): ReactNode {
  const pages = usePages(API.notifications.listDeliveries({ query: { limit: 15 } }), LIVE_MS);
  const columns: Column<Delivery>[] = [
    { name: 'When', kind: 'tight', cell: ({ occurredAt }) => when(occurredAt) },
    { name: 'Status', kind: 'tight', cell: (delivery) => <Badge {...labelOf(delivery)} /> },
    {
      name: 'Receiver',
      cell: ({ receiverId }) => (
        <Quoted text={receivers.find(({ id }) => id === receiverId)?.name ?? receiverId} />
      ),
    },
    {
      name: 'Message',
      kind: 'wide',
      cell: ({ title, status, lastFailure, attempts, nextAttemptAt }) => (
        <>
          <Quoted text={withMoney(title)} />
          {status !== 'delivered' && lastFailure && (
            <small>
              {lastFailure} {counted(attempts, 'attempt')}
              {nextAttemptAt && `; the next on ${when(nextAttemptAt)}`}.
            </small>
          )}
        </>
      ),
    },
  ];
  return (
    <Panel title="Deliveries" about="The last seven days">
      <Paged from={pages} empty={<Empty title="Nothing has been sent" />}>
        {(items) => <Table columns={columns} rows={items} keyOf={byId} />}
      </Paged>
    </Panel>
  );
}
