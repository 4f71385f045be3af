import { z } from 'zod';
import { BudgetRequest, SharedBudget, SharedBudgetPage } from '../api/budgets.js';
import {
  DirectoryPayee,
  DirectoryPayeePage,
  PAYEE_STATUSES,
  PayeeApprovals,
  PayeeImport,
  PayeeRequest,
  PayeeResults,
  SuspendedPayee,
} from '../api/payees.js';
import { NoteDto, ReasonDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalText, paging } from './fields.js';
import { ADMIN, APPROVERS, EVERYONE, FINANCE, READERS, routes } from './route.js';

const forward = { to: 'mandate-policy' } as const;
const repeatable = { ...forward, repeatable: true };
const STAFF = ['admin', 'approver', 'finance'] as const;

const PayeeAnswer = NoteDto.extend({
  version: z
    .int()
    .optional()
    .describe('The version that you looked at. If another is open, the answer is 409.'),
});

export const payees = routes(ENDPOINTS.payees, {
  ask: {
    roles: [...STAFF, 'agent'],
    summary: 'Ask for a payee, or for a change to one',
    description:
      'What is already in force or asked for answers 200. While another request is open, the answer is 409. ' +
      "An agent gets 403 outside its mandates' groups.",
    rawBody: PayeeRequest,
    replies: { 200: DirectoryPayee, 201: DirectoryPayee },
    forward: repeatable,
  },
  import: {
    roles: STAFF,
    summary: 'Ask for many payees',
    body: PayeeImport,
    replies: { 200: PayeeResults },
    forward: repeatable,
  },
  list: {
    roles: EVERYONE,
    summary: 'List payees by id',
    description: "An agent sees those in its mandates' groups, and those that it asked for.",
    query: dto({
      ...paging,
      status: choice(PAYEE_STATUSES).optional(),
      group: optionalText(),
      search: optionalText().describe('A part of the id or the name, in any case.'),
    }),
    replies: { 200: DirectoryPayeePage },
    forward,
  },
  get: {
    roles: EVERYONE,
    summary: 'Read a payee, with its open request beside what is in force',
    replies: { 200: DirectoryPayee },
    forward,
  },
  approve: {
    roles: APPROVERS,
    summary: "Approve a payee's open request",
    description: 'Whoever asked gets 403.',
    body: PayeeAnswer,
    replies: { 200: DirectoryPayee },
    forward,
  },
  approveMany: {
    roles: APPROVERS,
    summary: 'Approve many open requests',
    body: PayeeApprovals,
    replies: { 200: PayeeResults },
    forward,
  },
  reject: {
    roles: APPROVERS,
    summary: "Reject a payee's open request",
    body: PayeeAnswer,
    replies: { 200: DirectoryPayee },
    forward,
  },
  suspend: {
    roles: STAFF,
    summary: "Stop paying a payee's account, under every mandate and id",
    description:
      'It also ends unsent payments to it, and an open request. To pay it again, ask again and have that approved.',
    body: ReasonDto,
    replies: { 200: SuspendedPayee },
  },
  erase: {
    roles: ADMIN,
    summary: "Erase the reasoning and evidence of a payee's requests",
    body: ReasonDto,
    replies: { 200: DirectoryPayee },
    forward,
  },
});

export const budgets = routes(ENDPOINTS.budgets, {
  set: {
    roles: FINANCE,
    summary: 'Create a shared budget, or replace its limits',
    description: 'What was used stays used, and the currency must stay.',
    body: BudgetRequest,
    replies: { 200: SharedBudget, 201: SharedBudget },
    forward,
  },
  list: {
    roles: READERS,
    summary: 'List shared budgets by name',
    query: dto(paging),
    replies: { 200: SharedBudgetPage },
    forward,
  },
  get: {
    roles: READERS,
    summary: 'Read a shared budget, with its use by agent',
    replies: { 200: SharedBudget },
    forward,
  },
});
