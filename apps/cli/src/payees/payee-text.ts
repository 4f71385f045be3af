import type { DirectoryPayee, PayeeVersion } from '#contracts';
import { quoted, table } from '../terminal.js';

const FIELDS: Readonly<Record<string, (version: PayeeVersion) => string>> = {
  Version: ({ version }) => String(version),
  Name: ({ name }) => name,
  Rail: ({ rail }) => rail,
  Account: ({ account }) => account,
  Groups: ({ groups }) => groups.join(', '),
  'Asked by': ({ askedBy, askedAt }) => `${askedBy.name} at ${askedAt}`,
  'Answered by': ({ review }) => (review ? `${review.by.name} at ${review.at}` : ''),
};

/** An open request stands beside what is in force. */
export function describePayee(payee: DirectoryPayee): string[] {
  const { id, status, inForce, suspension, reasoning, evidence = [] } = payee;
  const columns = status === 'pending' && inForce ? [inForce, payee] : [payee];
  return [
    `${id} is ${status}.`,
    ...(payee.changesAccount
      ? [
          'THE ACCOUNT WOULD CHANGE. Confirm it with the supplier, by a number or address that you already had.',
        ]
      : []),
    ...(suspension
      ? [`Suspended by ${suspension.by.name} at ${suspension.at}. ${suspension.reason ?? ''}`]
      : []),
    ...table([
      ...(columns.length > 1 ? [['', 'IN FORCE', 'REQUESTED']] : []),
      ...Object.entries(FIELDS).map(([label, show]) => [label, ...columns.map(show)]),
    ]),
    ...(reasoning ? ['Reasoning', ...quoted(reasoning)] : []),
    ...evidence.flatMap(({ source, text }) => [`Evidence from ${source}`, ...quoted(text)]),
  ];
}

export function describePayees(payees: readonly DirectoryPayee[]): string[] {
  const rows = payees.map(
    ({ id, status, version, name, account, groups, inForce, changesAccount, suspension }) => [
      id,
      suspension && status === 'pending' ? 'pending (SUSPENDED)' : status,
      String(version),
      name,
      changesAccount ? `${account} (CHANGED from ${inForce?.account})` : account,
      groups.join(', '),
    ],
  );
  return table([['ID', 'STATUS', 'VERSION', 'NAME', 'ACCOUNT', 'GROUPS'], ...rows]);
}
