import { AccountMapping, Accounts, LAYOUTS } from '../api/books.js';
import { Currency } from '../api/rates.js';
import { z } from 'zod';
import { Journal } from '../api/journal.js';
import {
  MOVEMENT_KINDS,
  PeriodClose,
  ReconciliationReport,
  REPORT_FORMATS,
  REPORT_VIEWS,
  ReconciliationSetup,
  SyncResult,
} from '../api/reconciliation.js';
import { DATE_ORDERS, RowType, Statement, StatementPreview } from '../api/statements.js';
import { pageOf } from '../values.js';
import { CloseDto, ExplanationDto, WithdrawalDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalText, paging, period, text } from './fields.js';
import { FINANCE, READERS, routes } from './route.js';

const format = choice(REPORT_FORMATS).optional();
export const FILES = {
  'text/csv': null,
  'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet': null,
};

export const reconciliation = routes(ENDPOINTS.reconciliation, {
  report: {
    roles: READERS,
    summary: 'Did any money leave the account without a decision?',
    description:
      'This month up to now by default. The header `Outlay-Verdict` repeats the verdict in every format.',
    query: dto({
      ...period,
      format,
      view: choice(REPORT_VIEWS).optional().describe('`summary` cuts each list of the JSON to 100 items.'),
    }),
    replies: { 200: { 'application/json': ReconciliationReport, ...FILES } },
    forward: { to: 'reconciliation' },
  },
  sync: {
    roles: FINANCE,
    summary: "Read PayPal's Transaction Search now, and recover missed webhooks",
    description:
      'It reads all of the period, again if need be. Without one, it reads this month and whatever else is due. It answers once findings are up to date.',
    query: dto(period),
    replies: { 200: SyncResult },
  },
  journal: {
    roles: READERS,
    summary: 'One flat table for the books, with a row for each movement of money',
    description:
      "`Outlay-Verdict` is the period's verdict, `Outlay-Gaps` counts the stretches that PayPal's records do not cover, `Outlay-Unknown-Fees` the rows without a fee, and `Outlay-File-Only-Rows` those that only a statement shows although search covers their time. Unless all three are 0, the rows need not add up to the change in the balance. `Outlay-Balance` says whether they do, as `agrees`, `differs` or `unchecked`, and `Outlay-Balance-Differences` by how much they miss.",
    query: dto({
      ...period,
      format,
      view: choice(REPORT_VIEWS)
        .optional()
        .describe('`summary` cuts the JSON to 2,000 rows, and adds `summary`.'),
      layout: choice(LAYOUTS)
        .optional()
        .describe(
          'In place of `format`: a file for an accounting program. `Outlay-Suspense-Rows` counts the rows that no account took.',
        ),
      currency: Currency.optional().describe('With `layout`: only the rows in it.'),
      documents: choice(['true'])
        .optional()
        .describe("With `layout`: a zip of that file and the invoices' files."),
    }),
    replies: { 200: { 'application/json': Journal, ...FILES, 'text/plain': null, 'application/zip': null } },
  },
  setup: {
    roles: READERS,
    summary: "The deployment's accounting zone",
    replies: { 200: ReconciliationSetup },
    forward: { to: 'reconciliation' },
  },
});

export const types = routes(ENDPOINTS.types, {
  list: {
    roles: READERS,
    summary: "List the unknown type names of statements' debits, and those that were classed",
    query: dto(paging),
    replies: { 200: pageOf(RowType) },
    forward: { to: 'reconciliation' },
  },
  class: {
    roles: FINANCE,
    summary: 'Class an unknown type name, on the record',
    description:
      'It holds for every statement. A debit that names a counterparty stays a finding unless the kind is `payment`. 409 means that the name is a code, or is known.',
    body: ExplanationDto.extend({ name: text(), kind: choice(MOVEMENT_KINDS) }),
    replies: { 200: RowType },
    forward: { to: 'reconciliation' },
  },
});

export const accounts = routes(ENDPOINTS.accounts, {
  read: {
    roles: READERS,
    summary: "The mapping from the journal's rows to the accounts of the books",
    replies: { 200: Accounts },
    forward: { to: 'reconciliation' },
  },
  set: {
    roles: FINANCE,
    summary: 'Replace that mapping',
    body: AccountMapping,
    replies: { 200: Accounts },
    forward: { to: 'reconciliation', repeatable: true },
  },
});

export const closes = routes(ENDPOINTS.closes, {
  close: {
    roles: FINANCE,
    summary: "Close a period: chain its report's hash with the ledger's checkpoint",
    description:
      'What arrives later shows as adjustments. 409 means that the period has not ended, overlaps a closed one, or has another verdict than `expectedVerdict`. With that field, a period whose close no longer stands is closed again, and both closes are kept.',
    body: CloseDto,
    replies: { 201: PeriodClose },
  },
  list: {
    roles: READERS,
    summary: 'List closes, newest first, and whether each still stands',
    query: dto(paging),
    replies: { 200: pageOf(PeriodClose) },
    forward: { to: 'reconciliation' },
  },
  report: {
    roles: READERS,
    summary: 'The report that closed a period',
    description: 'As JSON, it is the bytes that were hashed, with the fields of the release that closed it.',
    query: dto({ format }),
    replies: { 200: { 'application/json': ReconciliationReport, ...FILES } },
    forward: { to: 'reconciliation' },
  },
});

export const statements = routes(ENDPOINTS.statements, {
  import: {
    roles: FINANCE,
    summary: "Import one of PayPal's statements, activity downloads or reports",
    description:
      "The body is the file's bytes. 200 means that it was imported before, 409 that it would lose coverage that it has, and 422 that it cannot be used.",
    rawBody: { 'application/octet-stream': null },
    query: dto({
      ...period,
      complete: choice(['true', 'false'])
        .optional()
        .describe('Declares that the file holds all activity of the account from `from` to `to`.'),
      dateOrder: choice(DATE_ORDERS).optional().describe('For a file whose dates can be read both ways.'),
      name: optionalText(255).describe("The file's name, for lists."),
      replace: choice(['true', 'false'])
        .optional()
        .describe('Goes ahead although the file was imported before, and loses coverage.'),
    }),
    replies: { 200: Statement, 201: Statement },
  },
  preview: {
    roles: FINANCE,
    summary: "Read a file's dates, sums and problems without importing it",
    rawBody: { 'application/octet-stream': null },
    query: dto({ timeZone: period.timeZone, dateOrder: choice(DATE_ORDERS).optional() }),
    replies: { 200: StatementPreview },
  },
  list: {
    roles: READERS,
    summary: 'List statements, newest first',
    query: dto(paging),
    replies: { 200: pageOf(Statement) },
    forward: { to: 'reconciliation' },
  },
  read: {
    roles: READERS,
    summary: 'Read a statement',
    replies: { 200: Statement },
    forward: { to: 'reconciliation' },
  },
  withdraw: {
    roles: FINANCE,
    summary: 'Withdraw a wrong import',
    description:
      'Its coverage ends, and findings that rested on it alone close. The ledger keeps the import and the withdrawal.',
    body: WithdrawalDto,
    replies: { 200: Statement },
    forward: { to: 'reconciliation', repeatable: true },
  },
});

export const webhooks = routes(ENDPOINTS.webhooks, {
  receive: {
    roles: 'public',
    summary: "Receive one of PayPal's webhooks",
    description:
      "It needs PayPal's signature, and is stored before the answer. 503 means that the signature could not be checked.",
    rawBody: { 'application/json': null },
    replies: { 200: z.object({ id: z.string() }) },
  },
});
