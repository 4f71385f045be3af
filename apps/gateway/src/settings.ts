import { z } from 'zod';
import { ROLES } from '#contracts';
import {
  asHttpUrl,
  asInteger,
  asList,
  asMatching,
  asText,
  setting,
  type Parser,
  type ServiceSettings,
} from '#service';
import { asHosts } from './notifications/hosts.js';

const asUrls: Parser<string[]> = (text) => asList(text).map(asHttpUrl);

function asJson<Value>(schema: z.ZodType<Value>, description: string): Parser<Value> {
  return (text) => {
    try {
      return schema.parse(JSON.parse(text));
    } catch {
      throw new Error(`must be ${description}`);
    }
  };
}

const RoleRule = z.strictObject({
  claim: z.string(),
  value: z.string(),
  role: z.enum(ROLES),
  name: z.string().optional(),
});
const KeySet = z.object({ keys: z.array(z.record(z.string(), z.unknown())) });
const REPLICAS = 'several, separated by commas, take turns';

export const GATEWAY_SETTINGS = {
  policyUrls: setting('OUTLAY_MANDATE_POLICY_URL', `Where \`mandate-policy\` listens; ${REPLICAS}`, asUrls),
  executorUrls: setting('OUTLAY_PAYMENT_EXECUTOR_URL', 'Where `payment-executor` listens', asUrls),
  ledgerUrls: setting('OUTLAY_LEDGER_URL', 'Where `ledger` listens', asUrls),
  reconciliationUrls: setting('OUTLAY_RECONCILIATION_URL', 'Where `reconciliation` listens', asUrls),
  webhookRecoverySeconds: setting(
    'OUTLAY_WEBHOOK_RECOVERY_SECONDS',
    "How often PayPal's event list is compared with the webhooks received; 0 compares only on a sync",
    asInteger(0, 86_400),
  ).default('900'),
  adminKeyHash: setting(
    'OUTLAY_ADMIN_KEY_HASH',
    'SHA-256 of the first admin key, in hex. Unset it to withdraw that key',
    asMatching(/^[0-9a-f]{64}$/, '64 hex digits, as "outlay init" writes them'),
  ).optional(),
  ratePerSecond: setting(
    'OUTLAY_RATE_PER_SECOND',
    'Requests a second for each key on each replica; two seconds of them may come at once',
    asInteger(1, 1_000_000),
  ).default('5000'),
  mcpOrigins: setting(
    'OUTLAY_MCP_ORIGINS',
    'Web origins whose pages may call `/mcp`, separated by commas',
    asUrls,
  ).optional(),
  publicUrl: setting(
    'OUTLAY_PUBLIC_URL',
    "Where people open the console, for links in notifications; on loopback, the gateway's own address by default",
    asHttpUrl,
  ).optional(),
  notificationHosts: setting(
    'OUTLAY_NOTIFICATION_HOSTS',
    'The only hosts that notifications may go to, separated by commas; add `:port` unless it is 443',
    asHosts,
  ).optional(),
  oidcIssuer: setting(
    'OUTLAY_OIDC_ISSUER',
    'The `iss` of JWTs that are accepted besides keys',
    asText,
  ).optional(),
  oidcAudience: setting('OUTLAY_OIDC_AUDIENCE', 'The `aud` that those JWTs must carry', asText).optional(),
  oidcKeys: setting(
    'OUTLAY_OIDC_JWKS',
    "The issuer's keys, where discovery cannot be reached",
    asJson(KeySet, 'a JWKS'),
  ).optional(),
  oidcRoles: setting(
    'OUTLAY_OIDC_ROLES',
    'A JSON list of `{claim, value, role, name?}`; the first that a JWT matches gives its role',
    asJson(z.array(RoleRule), 'a JSON list of {"claim", "value", "role"}, each with an optional "name"'),
  ).optional(),
};

export type GatewaySettings = ServiceSettings<typeof GATEWAY_SETTINGS>;

export function checkGatewaySettings(settings: GatewaySettings): string[] {
  return [...checkOidc(settings), ...checkLinks(settings)];
}

function checkLinks({ notificationHosts, publicUrl, host }: GatewaySettings): string[] {
  return notificationHosts && !publicUrl && !['127.0.0.1', '::1', 'localhost'].includes(host)
    ? ['OUTLAY_NOTIFICATION_HOSTS needs OUTLAY_PUBLIC_URL, because each notification links to the console']
    : [];
}

function checkOidc({ oidcIssuer, oidcAudience, oidcRoles }: GatewaySettings): string[] {
  const given = [oidcIssuer, oidcAudience, oidcRoles].filter((value) => value !== undefined).length;
  return given === 0 || given === 3
    ? []
    : ['OUTLAY_OIDC_ISSUER, OUTLAY_OIDC_AUDIENCE and OUTLAY_OIDC_ROLES must be set together'];
}
