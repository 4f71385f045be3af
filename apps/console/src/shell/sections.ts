import type { ComponentType } from 'react';
import { Approvals } from '../approvals/approvals.js';
import { Budgets } from '../budgets/budgets.js';
import { Decisions } from '../decisions/decisions.js';
import { ExpectedPayments } from '../expected/expected-payments.js';
import { Journal } from '../journal/journal.js';
import { Keys } from '../keys/keys.js';
import { Ledger } from '../ledger/ledger.js';
import { RecordPage } from '../ledger/record.js';
import { MandateDetail } from '../mandates/mandate-detail.js';
import { Mandates } from '../mandates/mandates.js';
import { Notifications } from '../notifications/notifications.js';
import { Overview } from '../overview/overview.js';
import { PayeeDetail } from '../payees/payee-detail.js';
import { Payees } from '../payees/payees.js';
import { Reconciliation } from '../reconciliation/reconciliation.js';
import { AmendMandate, IssueMandate } from '../terms/issue-mandate.js';
import { TracePage } from '../trace/trace-page.js';
import { TryIt } from '../try/try-it.js';
import type { IconName } from '../ui/icon.js';
import type { Ability } from './caller.js';

export type Section = {
  readonly title: string;
  readonly needs: Ability;
  /** At `/name`, and at `/name/id` unless there is a `detail`. */
  readonly page: ComponentType<{ id: string }>;
  readonly detail?: ComponentType<{ id: string }>;
} & (
  | { readonly name: IconName; readonly under?: undefined }
  /** It has no entry in the menu, where another section stands for it. */
  | { readonly name: string; readonly under: IconName }
);

/** Notifications and bookmarks link to these names, so they must keep working. */
export const SECTIONS: readonly Section[] = [
  { name: 'overview', title: 'Overview', needs: 'oversee', page: Overview },
  { name: 'approvals', title: 'Approvals', needs: 'oversee', page: Approvals },
  { name: 'decisions', title: 'Decisions', needs: 'look', page: Decisions },
  { name: 'trace', title: 'Trace', needs: 'look', page: TracePage, under: 'decisions' },
  { name: 'mandates', title: 'Mandates', needs: 'look', page: Mandates, detail: MandateDetail },
  {
    name: 'issue',
    title: 'Issuing mandates',
    needs: 'administer',
    page: IssueMandate,
    detail: AmendMandate,
    under: 'mandates',
  },
  { name: 'payees', title: 'Payees', needs: 'look', page: Payees, detail: PayeeDetail },
  { name: 'budgets', title: 'Budgets', needs: 'oversee', page: Budgets },
  { name: 'try', title: 'Try it', needs: 'check', page: TryIt },
  { name: 'reconciliation', title: 'Reconciliation', needs: 'oversee', page: Reconciliation },
  { name: 'expected', title: 'Expected payments', needs: 'oversee', page: ExpectedPayments },
  { name: 'journal', title: 'Journal', needs: 'oversee', page: Journal },
  { name: 'ledger', title: 'Ledger', needs: 'oversee', page: Ledger, detail: RecordPage },
  { name: 'notifications', title: 'Notifications', needs: 'audit', page: Notifications },
  { name: 'keys', title: 'Keys', needs: 'audit', page: Keys },
];
