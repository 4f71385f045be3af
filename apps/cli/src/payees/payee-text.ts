import type { DirectoryPayee, PayeeMatch, PayeeVersion } from '#contracts';
import { quoted, section, table } from '../terminal.js';

const FIELDS: Readonly<Record<string, (version: PayeeVersion) => string>> = {
  Version: ({ version }) => String(version),
  Name: ({ name }) => name,
  Rail: ({ rail }) => rail,
  Account: ({ account }) => account,
  Groups: ({ groups }) => groups.join(', '),
  'Asked by': ({ askedBy, askedAt, joinedBy = [] }) =>
    `${askedBy.name} (${askedBy.role}) at ${askedAt}${joinedBy.map(({ name }) => `, and ${name}`).join('')}`,
  'Answered by': ({ review }) => (review ? `${review.by.name} at ${review.at}` : ''),
  Note: ({ review }) => review?.note ?? '',
};

const matchRows = (matches: readonly PayeeMatch[]): string[] =>
  table(
    matches.map(({ id, name, account, status, mandateId }) => [
      id,
      name,
      account,
      mandateId ? `listed in ${mandateId}` : status,
    ]),
  );

function describeRejection({ version, name, account, groups, review }: PayeeVersion): string[] {
  return [
    `Version ${version}, ${name} at ${account} in ${groups.join(', ')}: rejected by ${review?.by.name} at ${review?.at}.`,
    ...(review?.note ? quoted(review.note) : []),
  ];
}

function describeStillPaying({ stillPaying, suspension }: DirectoryPayee): string[] {
  if (!stillPaying) return [];
  const { mandates, count } = stillPaying;
  if (count === 0) return suspension ? [] : ['', 'No mandate will go on paying the old account.'];
  return section(
    'These mandates will go on paying the old account, until they are amended or that payee is suspended',
    [
      ...table(
        mandates.map(({ id, name, agent, payee, account }) => [
          name ?? id,
          `of ${agent}`,
          `pays ${account} as ${payee}`,
        ]),
      ),
      ...(count > mandates.length ? [`and ${count - mandates.length} more`] : []),
    ],
  );
}

export const describeStop = (accounts: readonly string[]): string[] =>
  accounts.length === 0 ? [] : [`No mandate pays ${accounts.join(' or ')}, under any id.`];

/** An open request stands beside what is in force. */
export function describePayee(payee: DirectoryPayee): string[] {
  const { id, status, inForce, suspension, rejectedBefore, reasoning, evidence = [] } = payee;
  const rejected = payee.rejected.filter(
    ({ version }) =>
      version !== payee.version && !(rejectedBefore?.id === id && version === rejectedBefore.version),
  );
  const columns = status === 'pending' && inForce ? [inForce, payee] : [payee];
  return [
    `${id} is ${status}.`,
    ...(payee.changesAccount
      ? [
          'THE ACCOUNT WOULD CHANGE. Confirm it with the supplier, by a number or address that you already had.',
        ]
      : []),
    ...(suspension
      ? [
          `Suspended by ${suspension.by.name} at ${suspension.at}. ${suspension.reason ?? ''}`,
          ...describeStop(suspension.accounts),
        ]
      : []),
    ...payee.stoppedAccounts.map(
      ({ account, by, at, reason }) =>
        `${account} stays stopped under every id, until ${id} is asked for and approved with it. Suspended by ${by.name} at ${at}. ${reason ?? ''}`,
    ),
    ...table([
      ...(columns.length > 1 ? [['', 'IN FORCE', 'REQUESTED']] : []),
      ...Object.entries(FIELDS).map(([label, show]) => [label, ...columns.map(show)]),
    ]),
    ...section('CAUTIONS', payee.cautions),
    ...section('The same id or name, with another account', matchRows(payee.otherAccounts)),
    ...section('OTHER PAYEES HAVE THIS ACCOUNT', matchRows(payee.sameAccount)),
    ...(rejectedBefore
      ? section(`THIS WAS REJECTED BEFORE, as ${rejectedBefore.id}`, describeRejection(rejectedBefore))
      : []),
    ...section('Rejected requests', rejected.flatMap(describeRejection)),
    ...describeStillPaying(payee),
    ...(reasoning ? ['Reasoning', ...quoted(reasoning)] : []),
    ...evidence.flatMap(({ source, text }) => [`Evidence from ${source}`, ...quoted(text)]),
  ];
}

function statusText({ status, suspension, rejectedBefore, rejected, version }: DirectoryPayee): string {
  if (status !== 'pending')
    return (rejected[0]?.version ?? 0) > version ? `${status} (change rejected)` : status;
  return suspension ? 'pending (SUSPENDED)' : rejectedBefore ? 'pending (REJECTED BEFORE)' : status;
}

function accountText({
  account,
  inForce,
  changesAccount,
  otherAccounts,
  sameAccount,
}: DirectoryPayee): string {
  const [other] = otherAccounts;
  const old = inForce && (inForce.account !== account || !other) ? inForce : other;
  return [
    account,
    changesAccount ? `(CHANGED from ${old?.account})` : other && `(${other.id} asks for ${other.account})`,
    sameAccount[0] && `(ALSO OF ${sameAccount[0].id})`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describePayees(payees: readonly DirectoryPayee[]): string[] {
  const rows = payees.map((payee) => [
    payee.id,
    statusText(payee),
    String(payee.version),
    payee.name,
    accountText(payee),
    payee.groups.join(', '),
  ]);
  return table([['ID', 'STATUS', 'VERSION', 'NAME', 'ACCOUNT', 'GROUPS'], ...rows]);
}

export function describeApproved(payees: readonly DirectoryPayee[]): string[] {
  const rows = payees.map(({ id, name, account, groups, askedBy }) => [
    id,
    name,
    account,
    groups.join(', '),
    `${askedBy.name} (${askedBy.role})`,
  ]);
  return rows.length === 0 ? [] : table([['APPROVED', 'NAME', 'ACCOUNT', 'GROUPS', 'ASKED BY'], ...rows]);
}
