import { keys, mcp, notifications } from './access.js';
import { ap2 } from './ap2.js';
import { ledger, trace } from './ledger.js';
import { budgets, payees } from './directory.js';
import { documents } from './documents.js';
import { backtests, freeze, issuers, mandates } from './mandates.js';
import { payments, proposals, resolutions } from './payments.js';
import { expectedPayments, findings } from './findings.js';
import { accounts, closes, reconciliation, statements, types, webhooks } from './reconciliation.js';
import { balance, runs } from './runs.js';
import { rates, spend } from './spend.js';

/** The public API. A route's place here is its OpenAPI operation id, such as `payments.list`, so it never moves. */
export const ROUTES = {
  proposals,
  payments,
  resolutions,
  documents,
  runs,
  balance,
  mandates,
  backtests,
  payees,
  budgets,
  rates,
  spend,
  freeze,
  issuers,
  ap2,
  keys,
  notifications,
  mcp,
  trace,
  ledger,
  reconciliation,
  accounts,
  findings,
  expectedPayments,
  closes,
  statements,
  types,
  webhooks,
};
