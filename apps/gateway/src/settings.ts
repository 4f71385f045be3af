import { z } from 'zod';
import { ROLES } from '#contracts';
import {
  asBoolean,
  asHttpUrl,
  asInteger,
  asList,
  asMatching,
  asText,
  SEPARATE_DUTIES,
  setting,
  STORAGE_SETTINGS,
  type Parser,
  type ServiceSettings,
} from '#service';
import { asHosts } from './notifications/hosts.js';

const asUrls: Parser<string[]> = (text) => asList(text).map(asHttpUrl);

const asOrigins: Parser<string[]> = (text) => asUrls(text).map((url) => new URL(url).origin);

const asParameters: Parser<Record<string, string>> = (text) => {
  if (!/^[^=&]+=[^&]*(&[^=&]+=[^&]*)*$/.test(text))
    throw new Error('must be a query string, such as audience=outlay');
  return Object.fromEntries(new URLSearchParams(text));
};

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
export type RoleRule = z.infer<typeof RoleRule>;

const KeySet = z.object({ keys: z.array(z.record(z.string(), z.unknown())) });
const REPLICAS = 'several, separated by commas, take turns';

export const GATEWAY_SETTINGS = {
  ...STORAGE_SETTINGS,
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
    'Requests, or actions of `drift_session`, a second for each key on each replica; two seconds of them may come at once',
    asInteger(1, 1_000_000),
  ).default('5000'),
  mcpOrigins: setting(
    'OUTLAY_MCP_ORIGINS',
    'Web origins whose pages may call `/mcp`, separated by commas',
    asUrls,
  ).optional(),
  publicUrl: setting(
    'OUTLAY_PUBLIC_URL',
    "Where people open the console, for links in notifications and for the OAuth metadata of `/mcp`; on loopback, the gateway's own address by default",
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
  oidcAddRoles: setting(
    'OUTLAY_OIDC_ADD_ROLES',
    'Whether a person gets the roles of every rule that matches, and not only of the first',
    asBoolean,
  ).default('false'),
  oidcNameClaim: setting(
    'OUTLAY_OIDC_NAME_CLAIM',
    "The claim with a person's readable name, such as `email`; otherwise the name is `sub`",
    asText,
  ).optional(),
  oidcGroupsClaim: setting(
    'OUTLAY_OIDC_GROUPS_CLAIM',
    "The claim with a person's groups, which approval tiers name",
    asText,
  ).optional(),
  oidcSpaceSeparatedClaims: setting(
    'OUTLAY_OIDC_SPACE_SEPARATED_CLAIMS',
    'Claims that hold several values with spaces between them, such as `scope`; separated by commas',
    asList,
  ).optional(),
  oidcClientId: setting(
    'OUTLAY_OIDC_CLIENT_ID',
    "The console's public client at the issuer. With it, people sign in there",
    asText,
  ).optional(),
  oidcScope: setting('OUTLAY_OIDC_SCOPE', 'The scopes that the console asks for', asText).default(
    'openid profile email',
  ),
  oidcParameters: setting(
    'OUTLAY_OIDC_PARAMETERS',
    "More parameters for the console's authorization request, as a query string such as `audience=outlay`",
    asParameters,
  ).optional(),
  oidcOrigins: setting(
    'OUTLAY_OIDC_ORIGINS',
    "Origins besides the issuer's that the console may call, for a token endpoint on another host; separated by commas",
    asOrigins,
  ).optional(),
  separateDuties: SEPARATE_DUTIES,
  oidcTaskKeySeconds: setting(
    'OUTLAY_OIDC_TASK_KEY_SECONDS',
    'How long the key lasts of a task that was opened with a JWT',
    asInteger(1, 366 * 86_400),
  ).default('86400'),
};

export type GatewaySettings = ServiceSettings<typeof GATEWAY_SETTINGS>;

export function checkGatewaySettings(settings: GatewaySettings): string[] {
  return [...checkOidc(settings), ...checkSignIn(settings), ...checkLinks(settings)];
}

function checkLinks({ notificationHosts, publicUrl, host }: GatewaySettings): string[] {
  return notificationHosts && !publicUrl && !['127.0.0.1', '::1', 'localhost'].includes(host)
    ? ['OUTLAY_NOTIFICATION_HOSTS needs OUTLAY_PUBLIC_URL, because each notification links to the console']
    : [];
}

function isSafeForSignIn(issuer: string): boolean {
  if (!URL.canParse(issuer)) return false;
  const { protocol, hostname } = new URL(issuer);
  return protocol === 'https:' || (protocol === 'http:' && ['localhost', '127.0.0.1'].includes(hostname));
}

function checkSignIn({ oidcIssuer, oidcClientId, oidcScope, separateDuties }: GatewaySettings): string[] {
  if (separateDuties && oidcIssuer === undefined)
    return ['OUTLAY_SEPARATE_DUTIES needs OUTLAY_OIDC_ISSUER, or nobody could approve'];
  if (oidcClientId === undefined) return [];
  if (!isSafeForSignIn(oidcIssuer ?? ''))
    return [
      'OUTLAY_OIDC_CLIENT_ID needs an OUTLAY_OIDC_ISSUER that is an https:// URL, or http:// on loopback',
    ];
  return oidcScope.split(' ').includes('openid') ? [] : ['OUTLAY_OIDC_SCOPE must include openid'];
}

function checkOidc({ oidcIssuer, oidcAudience, oidcRoles }: GatewaySettings): string[] {
  const given = [oidcIssuer, oidcAudience, oidcRoles].filter((value) => value !== undefined).length;
  return given === 0 || given === 3
    ? []
    : ['OUTLAY_OIDC_ISSUER, OUTLAY_OIDC_AUDIENCE and OUTLAY_OIDC_ROLES must be set together'];
}
