import type { KeyActivity, RevokedKey } from '#contracts';
import { counted } from '#words';
import { section, table } from '../terminal.js';

const SHOWN = 20;

function listed<Item>(
  title: string,
  { items, count }: { items: Item[]; count: number },
  row: (item: Item) => string[],
): string[] {
  const shown = items.slice(0, SHOWN);
  return section(`${title}: ${count}`, [
    ...table(shown.map(row)),
    ...(count > shown.length ? [`and ${count - shown.length} more`] : []),
  ]);
}

const paymentRow = ({
  id,
  decidedAt,
  status,
  amount,
  currency,
  payee,
}: KeyActivity['payments']['items'][number]): string[] => [
  id,
  decidedAt,
  status,
  `${amount} ${currency}`,
  payee ?? '',
];

function describeActivity({ since, payments, totals, approvals, payeeRequests }: KeyActivity): string[] {
  const sums = totals.map(({ status, count, amount, currency }) => [
    status,
    counted(count, 'payment'),
    `${amount} ${currency}`,
  ]);
  return [
    ...(payments.count === 0 ? [`It proposed no payment since ${since}.`] : []),
    ...listed(`Payments that it proposed since ${since}`, payments, paymentRow),
    ...section('In all, without denials', table(sums)),
    ...listed('Payments that it approved', approvals, paymentRow),
    ...listed('Payees that it asked for', payeeRequests, ({ id, status, name, account }) => [
      id,
      status,
      name,
      account,
    ]),
  ];
}

export function describeRevocation({ stopped, activity, keysMade }: RevokedKey): string[] {
  const holds = { items: stopped?.holds ?? [], count: stopped?.holdCount ?? 0 };
  return [
    ...(stopped
      ? holds.count === 0
        ? ['It had no open holds.']
        : []
      : [
          'Its holds are not ended yet, as mandate-policy did not answer in time. They cannot be approved, and will end by themselves.',
          'Run this again to see what the key did.',
        ]),
    ...listed('Holds that ended', holds, ({ id, amount, currency, payee }) => [
      id,
      `${amount} ${currency}`,
      payee,
    ]),
    ...(activity ? describeActivity(activity) : []),
    ...listed('Keys that it made', keysMade, ({ id, name, role, taskId, revokedAt }) => [
      id,
      name,
      role,
      taskId ? `for ${taskId}, ended with it` : revokedAt ? 'revoked' : 'NOT REVOKED',
    ]),
  ];
}
