import { z } from 'zod';
import { Backtest, BacktestRequest } from '../api/backtests.js';
import {
  Freeze,
  Frozen,
  Issuer,
  IssuerPage,
  Mandate,
  MandatePage,
  OpenedTask,
  Registration,
  ResumedMandate,
  StoppedMandate,
  Unfrozen,
} from '../api/mandates.js';
import { NewTerms, SignedTerms, TaskRequest, Terms } from '../api/terms.js';
import { MANDATE_STATUSES } from '../values.js';
import { LiftDto, NewIssuerDto, ReasonDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalInstant, optionalText, paging } from './fields.js';
import { ADMIN, EVERYONE, FINANCE, READERS, routes } from './route.js';

export const mandates = routes(ENDPOINTS.mandates, {
  register: {
    roles: ADMIN,
    summary: 'Register a mandate',
    description:
      'Terms that were registered before answer 200 with that mandate as it stands: nothing is refilled or revived.',
    query: dto({
      dryRun: choice(['true', 'false'])
        .optional()
        .describe('Answer 200 with what would change, and change nothing.'),
    }),
    rawBody: z.union([Terms, NewTerms, SignedTerms]),
    replies: { 200: Registration, 201: Registration },
    forward: { to: 'mandate-policy', repeatable: true },
  },
  list: {
    roles: EVERYONE,
    summary: 'List mandates and tasks, newest first',
    query: dto({
      ...paging,
      agent: optionalText(),
      task: optionalText().describe("A task's name or id."),
      name: optionalText().describe('Every version with this name, and their tasks.'),
      status: choice(MANDATE_STATUSES).optional(),
      kind: choice(['root', 'task']).optional(),
      rootId: optionalText().describe('A root mandate with its amendments and all their tasks.'),
      parentId: optionalText(),
      from: optionalInstant.describe('Created at or after.'),
      to: optionalInstant.describe('Created at or before.'),
    }),
    replies: { 200: MandatePage },
    forward: { to: 'mandate-policy' },
  },
  get: {
    roles: EVERYONE,
    summary: 'Read a mandate and its budget',
    replies: { 200: Mandate },
    forward: { to: 'mandate-policy' },
  },
  openTask: {
    roles: ['agent', 'admin'],
    summary: 'Open a task with narrower terms and a key of its own',
    rawBody: TaskRequest,
    replies: { 201: OpenedTask },
  },
  revoke: {
    roles: ADMIN,
    body: ReasonDto,
    replies: { 200: StoppedMandate },
    summary: 'Revoke a mandate and its tasks, for good',
    description: 'Their holds and unsent payments end.',
  },
  pause: {
    roles: ADMIN,
    body: ReasonDto,
    replies: { 200: StoppedMandate },
    summary: 'Pause a mandate and its tasks',
    description: 'Their unsent payments wait until it is resumed.',
  },
  resume: {
    roles: ADMIN,
    body: LiftDto,
    replies: { 200: ResumedMandate },
    summary: 'Resume a paused mandate',
    forward: { to: 'mandate-policy' },
  },
});

export const backtests = routes(ENDPOINTS.backtests, {
  run: {
    roles: READERS,
    summary: "Replay a mandate's proposals and checks under draft terms",
    description: 'Nothing is reserved or recorded.',
    body: BacktestRequest,
    replies: { 200: Backtest },
    forward: { to: 'mandate-policy' },
  },
});

export const freeze = routes(ENDPOINTS.freeze, {
  read: {
    roles: READERS,
    summary: 'Whether all spending is frozen',
    replies: { 200: Freeze },
    forward: { to: 'mandate-policy' },
  },
  freeze: {
    roles: FINANCE,
    body: ReasonDto,
    replies: { 200: Frozen },
    summary: 'Freeze all spending',
    description: 'Unsent payments wait until the freeze is lifted.',
  },
  unfreeze: {
    roles: ADMIN,
    body: LiftDto,
    replies: { 200: Unfrozen },
    summary: 'Lift the freeze',
    forward: { to: 'mandate-policy' },
  },
});

export const issuers = routes(ENDPOINTS.issuers, {
  add: {
    roles: ADMIN,
    summary: 'Trust a key to sign mandates',
    body: NewIssuerDto,
    replies: { 201: Issuer },
    forward: { to: 'mandate-policy' },
  },
  list: {
    roles: READERS,
    summary: 'List issuers',
    replies: { 200: IssuerPage },
    forward: { to: 'mandate-policy' },
  },
  retire: {
    roles: ADMIN,
    summary: 'Take no more mandates from a key',
    description: 'Mandates that it signed stay in force until they are revoked.',
    replies: { 200: Issuer },
    forward: { to: 'mandate-policy' },
  },
});
