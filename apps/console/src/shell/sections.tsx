import type { ReactNode } from 'react';
import { Approvals } from '../approvals/approvals.js';
import { Decisions } from '../decisions/decisions.js';
import { Ledger } from '../ledger/ledger.js';
import { IssueMandate } from '../mandates/issue-mandate.js';
import { MandateDetail } from '../mandates/mandate-detail.js';
import { Mandates } from '../mandates/mandates.js';
import { Notifications } from '../notifications/notifications.js';
import { Overview } from '../overview/overview.js';
import { Reconciliation } from '../reconciliation/reconciliation.js';
import { TracePage } from '../trace/trace-page.js';
import { TryIt } from '../try/try-it.js';
import type { IconName } from '../ui/icon.js';
import type { Address } from './address.js';
import type { Ability } from './caller.js';

export interface Section {
  readonly name: string;
  readonly needs: Ability;
  readonly show: (address: Address) => ReactNode;
  /** Its entry in the menu, or the section whose entry stands for it. */
  readonly menu: { readonly text: string; readonly icon: IconName } | string;
}

/** Notifications link to these names, so they must keep working. */
export const SECTIONS: readonly Section[] = [
  {
    name: 'overview',
    needs: 'oversee',
    menu: { text: 'Overview', icon: 'overview' },
    show: () => <Overview />,
  },
  {
    name: 'approvals',
    needs: 'oversee',
    menu: { text: 'Approvals', icon: 'approvals' },
    show: ({ id, query }) => <Approvals id={id} showsAll={query.has('all')} />,
  },
  {
    name: 'decisions',
    needs: 'look',
    menu: { text: 'Decisions', icon: 'decisions' },
    show: ({ query }) => <Decisions query={query} />,
  },
  { name: 'trace', needs: 'look', menu: 'decisions', show: ({ id }) => <TracePage reference={id} /> },
  {
    name: 'mandates',
    needs: 'look',
    menu: { text: 'Mandates', icon: 'mandates' },
    show: ({ id }) => (id ? <MandateDetail id={id} /> : <Mandates />),
  },
  { name: 'issue', needs: 'administer', menu: 'mandates', show: ({ id }) => <IssueMandate amendedId={id} /> },
  {
    name: 'try',
    needs: 'check',
    menu: { text: 'Try it', icon: 'try' },
    show: ({ id }) => <TryIt mandateId={id} />,
  },
  {
    name: 'reconciliation',
    needs: 'oversee',
    menu: { text: 'Reconciliation', icon: 'reconciliation' },
    show: ({ query }) => <Reconciliation query={query} />,
  },
  { name: 'ledger', needs: 'oversee', menu: { text: 'Ledger', icon: 'ledger' }, show: () => <Ledger /> },
  {
    name: 'notifications',
    needs: 'seeReceivers',
    menu: { text: 'Notifications', icon: 'notifications' },
    show: () => <Notifications />,
  },
];
