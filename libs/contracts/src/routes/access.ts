import { z } from 'zod';
import {
  ApiKey,
  ApiKeyPage,
  Caller,
  Jwks,
  NewApiKey,
  ResourceMetadata,
  SignInOptions,
} from '../api/access.js';
import {
  Delivery,
  DELIVERY_STATUSES,
  DeliveryPage,
  NewReceiver,
  Receiver,
  ReceiverList,
  ReceiverRequest,
} from '../api/notifications.js';
import { RevokedKey } from '../api/revocations.js';
import { ROLES } from '../values.js';
import { ExpiryDto, NewKeyDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, optionalText, paging } from './fields.js';
import { ADMIN, EVERYONE, routes } from './route.js';

const JsonRpc = z.object({ jsonrpc: z.literal('2.0') });

export const keys = routes(ENDPOINTS.keys, {
  create: {
    roles: ADMIN,
    summary: 'Make a key',
    body: NewKeyDto,
    replies: { 201: NewApiKey },
  },
  list: {
    roles: ['admin', 'auditor'],
    summary: 'List keys',
    query: dto({ ...paging, name: optionalText(), role: choice(ROLES).optional() }),
    replies: { 200: ApiKeyPage },
  },
  revoke: {
    roles: ADMIN,
    summary: 'Revoke a key',
    description:
      'Every replica refuses it within a second, along with the keys of tasks that it opened. ' +
      'Their holds end, as do the unsent payments that they proposed or approved, and the answer lists what they did in the last day. Revoking again gives the same report.',
    replies: { 200: RevokedKey },
  },
  expire: {
    roles: ADMIN,
    summary: 'Set when a key expires',
    body: ExpiryDto,
    replies: { 200: ApiKey },
  },
  me: {
    roles: EVERYONE,
    summary: 'Who this key is',
    replies: { 200: Caller },
  },
  signIn: {
    roles: 'public',
    summary: 'How the console signs people in with the identity provider, if it does',
    replies: { 200: SignInOptions },
  },
  receiptKeys: {
    roles: 'public',
    summary: 'The keys that sign receipts',
    replies: { 200: Jwks },
  },
});

export const notifications = routes(ENDPOINTS.notifications, {
  register: {
    roles: ADMIN,
    summary: 'Register a URL to notify',
    description: 'It hears of what happens from now on.',
    body: ReceiverRequest,
    replies: { 201: NewReceiver },
  },
  list: {
    roles: ['admin', 'auditor'],
    summary: 'List receivers',
    replies: { 200: ReceiverList },
  },
  remove: {
    roles: ADMIN,
    summary: 'Remove a receiver, with its secrets and deliveries',
    replies: { 200: Receiver },
  },
  test: {
    roles: ADMIN,
    summary: 'Queue a test notification',
    replies: { 202: Delivery },
  },
  listDeliveries: {
    roles: ['admin', 'auditor'],
    summary: 'List the deliveries of the last seven days, newest first',
    query: dto({ ...paging, receiverId: optionalText(), status: choice(DELIVERY_STATUSES).optional() }),
    replies: { 200: DeliveryPage },
  },
});

export const mcp = routes(ENDPOINTS.mcp, {
  exchange: {
    roles: ['agent', 'admin', 'approver'],
    summary: 'The Model Context Protocol, stateless',
    description:
      "A bare `tools/call` works too. Only an agent's key is offered the tools that pay or read payments.",
    query: z.object({
      tools: choice(['all', 'full', 'compact'])
        .optional()
        .describe(
          '`all` or `full` gives whole answers, with receipts, and lists the drift tools. `compact`, the default, suits a model.',
        ),
    }),
    rawBody: JsonRpc,
    replies: { 200: JsonRpc, 202: null, 400: JsonRpc, 404: JsonRpc },
  },
  noStream: {
    roles: 'public',
    summary: 'Tells older MCP clients that there is no event stream',
    replies: { 405: null },
  },
  metadata: {
    roles: 'public',
    summary: 'Where an OAuth client gets a token for `/mcp` (RFC 9728)',
    description: 'Without `OUTLAY_OIDC_ISSUER` the answer is 404.',
    replies: { 200: ResourceMetadata },
  },
});
