import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { KeyActivity, RevokedKey } from '#contracts';
import { counted, money, STATUS_LABELS } from '#words';
import { linkTo } from '../shell/address.js';
import { Recalled } from '../stops/stop-receipt.js';
import { Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';

const SHOWN = 10;

export const decisionsOfKey = (keyId: string): string =>
  `/decisions?${new URLSearchParams({ keyId }).toString()}`;

interface Listed<Item> {
  readonly items: readonly Item[];
  readonly count: number;
}

function Links<Item extends { id: string }>({
  intro,
  of: { items, count },
  link,
}: {
  intro: string;
  of: Listed<Item>;
  link: (item: Item) => [to: string, text: string];
}): ReactNode {
  return (
    count > 0 && (
      <p className="actions">
        {intro}:
        {items.slice(0, SHOWN).map((item) => {
          const [to, text] = link(item);
          return (
            <Link key={item.id} to={to}>
              <Quoted text={text} />
            </Link>
          );
        })}
        {count > SHOWN && `and ${count - SHOWN} more`}
      </p>
    )
  );
}

const toTrace = ({
  id,
  amount,
  currency,
  status,
}: KeyActivity['payments']['items'][number]): [string, string] => [
  linkTo('trace', id),
  `${money(amount, currency.slice(0, 12))} (${STATUS_LABELS[status].text})`,
];

function Activity({ of: { payments, totals, approvals, payeeRequests } }: { of: KeyActivity }): ReactNode {
  const sums = totals.map(
    ({ status, count, amount, currency }) =>
      `${STATUS_LABELS[status].text}: ${money(amount, currency)} in ${counted(count, 'payment')}.`,
  );
  return (
    <>
      <p>
        In its last day it proposed {counted(payments.count, 'payment')}. {sums.join(' ')}
      </p>
      <Links intro="The newest" of={payments} link={toTrace} />
      <Links intro="It approved" of={approvals} link={toTrace} />
      <Links
        intro="It asked for the payees"
        of={payeeRequests}
        link={({ id, name }) => [linkTo('payees', id), name]}
      />
    </>
  );
}

export function receiptOfRevocation(revoked: RevokedKey): Receipt {
  const { name, stopped, activity, keysMade, recall } = revoked;
  const working = keysMade.items.filter(({ taskId, revokedAt }) => !taskId && !revokedAt);
  const tasks = keysMade.items.flatMap(({ taskId }) => (taskId ? { id: taskId } : []));
  return {
    tone: stopped && recall.confirmed && working.length === 0 ? 'quiet' : 'doubt',
    title: `You revoked the key of ${name}`,
    detail: (
      <>
        <p>
          {stopped
            ? `${counted(stopped.holdCount, 'held payment')} ended with it.`
            : 'Its held payments are not ended yet, as a service did not answer. They cannot be approved, and will end by themselves.'}
        </p>
        <Recalled of={revoked} />
        {activity && <Activity of={activity} />}
        <Links
          intro="It opened the tasks"
          of={{ items: tasks, count: tasks.length }}
          link={({ id }) => [linkTo('mandates', id), id]}
        />
        <Links
          intro="It made keys that are not revoked"
          of={{ items: working, count: working.length }}
          link={(key) => [`/keys?${new URLSearchParams({ name: key.name }).toString()}`, key.name]}
        />
      </>
    ),
  };
}
