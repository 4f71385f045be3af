import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { DirectoryPayee, PayeeMatch } from '#contracts';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Panel } from '../ui/layout.js';
import { Banner, Lines, Quoted } from '../ui/marks.js';
import { Table, type Column } from '../ui/table.js';

const WHERE: Readonly<Record<PayeeMatch['status'], string>> = {
  approved: 'Approved in the directory',
  suspended: 'Suspended',
  pending: 'Waits for approval',
  listed: 'Listed in a mandate',
};

const MATCH_COLUMNS: Column<PayeeMatch>[] = [
  { name: 'Payee', cell: ({ id, name }) => <Lines main={name} under={id} /> },
  { name: 'Account', kind: 'wide', cell: ({ account }) => <Quoted text={account} /> },
  {
    name: 'Where',
    cell: ({ id, status, mandateId }) => (
      <Link to={mandateId ? linkTo('mandates', mandateId) : linkTo('payees', id)}>{WHERE[status]}</Link>
    ),
  },
];

function Matches({ title, rows }: { title: string; rows: PayeeMatch[] }): ReactNode {
  return (
    rows.length > 0 && (
      <Panel title={title}>
        <Table columns={MATCH_COLUMNS} rows={rows} keyOf={(row) => JSON.stringify(row)} />
      </Panel>
    )
  );
}

/** What an approver should know before answering the open request. */
export function Cautions({ payee }: { payee: DirectoryPayee }): ReactNode {
  const { changesAccount, otherAccounts, sameAccount, rejectedBefore, stillPaying, cautions } = payee;
  const review = rejectedBefore?.review;
  return (
    <>
      {changesAccount && (
        <Banner tone="doubt" title="This request sends the money to another account">
          Invoice fraud works by announcing a new account. Confirm it with the supplier, by a number that you
          had before.
        </Banner>
      )}
      {review && (
        <Banner tone="bad" title={`${review.by.name} rejected this before, on ${when(review.at)}`}>
          {`${review.note ?? 'No note was given.'}${rejectedBefore.id === payee.id ? '' : ` (Asked for as ${rejectedBefore.id}.)`}`}
        </Banner>
      )}
      {!changesAccount && !review && cautions.length > 0 && (
        <Banner tone="doubt" title="This request needs a look">
          {cautions.join(' ')}
        </Banner>
      )}
      <Matches title="The same id or name, with another account" rows={otherAccounts} />
      <Matches title="Other payees have this account" rows={sameAccount} />
      {stillPaying && stillPaying.count > 0 && (
        <Panel
          title="These mandates will go on paying the old account"
          about={`To stop that, amend them or suspend the payee that they pay.${
            stillPaying.count > stillPaying.mandates.length ? ` There are ${stillPaying.count} in all.` : ''
          }`}
        >
          <Table
            rows={stillPaying.mandates}
            keyOf={({ id, payee: paidAs }) => `${id} ${paidAs}`}
            pageRows={8}
            columns={[
              {
                name: 'Mandate',
                cell: ({ id, name, agent }) => (
                  <Link to={linkTo('mandates', id)}>
                    <Quoted text={name ?? `Of ${agent}`} />
                  </Link>
                ),
              },
              {
                name: 'Pays',
                kind: 'wide',
                cell: (row) => <Lines main={row.account} under={`As ${row.payee}`} />,
              },
            ]}
          />
        </Panel>
      )}
    </>
  );
}
