import { ROLES, type Role } from '#contracts';
import { SeparateDuties, StorageSettings } from '#service';
import {
  httpUrlIn,
  IsHttpUrl,
  IsIn,
  IsList,
  isObject,
  IsString,
  IsTrueOrFalse,
  IsWholeNumber,
  itemsAs,
  listIn,
  Matches,
  OptionalSetting,
  ParsedBy,
  Setting,
  ValidateIf,
} from '#settings';
import { hostsIn } from './notifications/hosts.js';

const urlsIn = (text: string): string[] => listIn(text).map(httpUrlIn);

function parametersIn(text: string): Record<string, string> {
  if (!/^[^=&]+=[^&]*(&[^=&]+=[^&]*)*$/.test(text))
    throw new Error('must be a query string, such as audience=outlay');
  return Object.fromEntries(new URLSearchParams(text));
}

export class RoleRule {
  @IsString() readonly claim!: string;
  @IsString() readonly value!: string;
  @IsIn(ROLES) readonly role!: Role;
  @ValidateIf((_rule, name) => name !== undefined) @IsString() readonly name?: string;
}

const roleRulesIn = (text: string): RoleRule[] =>
  itemsAs(RoleRule, JSON.parse(text), { forbidNonWhitelisted: true });

interface KeySet {
  readonly keys: object[];
}

function keySetIn(text: string): KeySet {
  const { keys } = JSON.parse(text) as KeySet;
  if (!keys.every(isObject)) throw new TypeError('A key is not an object.');
  return { keys };
}

/** The characters that OAuth allows, so that scopes can stand in a header's quoted text. */
const IsScopes = (): PropertyDecorator =>
  Matches(/^ *[!#-[\]-~][ !#-[\]-~]*$/, {
    message: 'must be scopes with spaces between them, and no quotes',
  });

const REPLICAS = 'several, separated by commas, take turns';

export class GatewaySettings extends StorageSettings {
  @Setting('OUTLAY_MANDATE_POLICY_URL', `Where \`mandate-policy\` listens; ${REPLICAS}`)
  @ParsedBy(urlsIn)
  readonly policyUrls!: string[];

  @Setting('OUTLAY_PAYMENT_EXECUTOR_URL', 'Where `payment-executor` listens')
  @ParsedBy(urlsIn)
  readonly executorUrls!: string[];

  @Setting('OUTLAY_LEDGER_URL', 'Where `ledger` listens')
  @ParsedBy(urlsIn)
  readonly ledgerUrls!: string[];

  @Setting('OUTLAY_RECONCILIATION_URL', 'Where `reconciliation` listens')
  @ParsedBy(urlsIn)
  readonly reconciliationUrls!: string[];

  @Setting(
    'OUTLAY_WEBHOOK_RECOVERY_SECONDS',
    "How often PayPal's event list is compared with the webhooks received; 0 compares only on a sync",
  )
  @IsWholeNumber(0, 86_400)
  readonly webhookRecoverySeconds: number = 900;

  @OptionalSetting(
    'OUTLAY_ADMIN_KEY_HASH',
    'SHA-256 of the first admin key, in hex. Unset it to withdraw that key',
  )
  @Matches(/^[0-9a-f]{64}$/, { message: 'must be 64 hex digits, as "outlay init" writes them' })
  readonly adminKeyHash?: string;

  @Setting(
    'OUTLAY_RATE_PER_SECOND',
    'Requests, or actions of `drift_session`, a second for each key on each replica; two seconds of them may come at once',
  )
  @IsWholeNumber(1, 1_000_000)
  readonly ratePerSecond: number = 5000;

  @OptionalSetting('OUTLAY_MCP_ORIGINS', 'Web origins whose pages may call `/mcp`, separated by commas')
  @ParsedBy(urlsIn)
  readonly mcpOrigins?: string[];

  @OptionalSetting(
    'OUTLAY_MCP_SCOPE',
    'The scopes that MCP clients are told to ask for; by default, `OUTLAY_OIDC_SCOPE`',
  )
  @IsScopes()
  readonly mcpScope?: string;

  @OptionalSetting(
    'OUTLAY_PUBLIC_URL',
    "Where people open the console, for links in notifications and for the OAuth metadata of `/mcp`; on loopback, the gateway's own address by default",
  )
  @IsHttpUrl()
  readonly publicUrl?: string;

  @OptionalSetting(
    'OUTLAY_NOTIFICATION_HOSTS',
    'The only hosts that notifications may go to, separated by commas; add `:port` unless it is 443',
  )
  @ParsedBy(hostsIn)
  readonly notificationHosts?: string[];

  @OptionalSetting('OUTLAY_OIDC_ISSUER', 'The `iss` of JWTs that are accepted besides keys')
  readonly oidcIssuer?: string;

  @OptionalSetting('OUTLAY_OIDC_AUDIENCE', 'The `aud` that those JWTs must carry')
  readonly oidcAudience?: string;

  @OptionalSetting('OUTLAY_OIDC_JWKS', "The issuer's keys, where discovery cannot be reached")
  @ParsedBy(keySetIn, 'must be a JWKS')
  readonly oidcKeys?: KeySet;

  @OptionalSetting(
    'OUTLAY_OIDC_ROLES',
    'A JSON list of `{claim, value, role, name?}`; the first that a JWT matches gives its role',
  )
  @ParsedBy(roleRulesIn, 'must be a JSON list of {"claim", "value", "role"}, each with an optional "name"')
  readonly oidcRoles?: RoleRule[];

  @Setting(
    'OUTLAY_OIDC_ADD_ROLES',
    'Whether a person gets the roles of every rule that matches, and not only of the first',
  )
  @IsTrueOrFalse()
  readonly oidcAddRoles: boolean = false;

  @OptionalSetting(
    'OUTLAY_OIDC_NAME_CLAIM',
    "The claim with a person's readable name, such as `email`; otherwise the name is `sub`",
  )
  readonly oidcNameClaim?: string;

  @OptionalSetting('OUTLAY_OIDC_GROUPS_CLAIM', "The claim with a person's groups, which approval tiers name")
  readonly oidcGroupsClaim?: string;

  @OptionalSetting(
    'OUTLAY_OIDC_SPACE_SEPARATED_CLAIMS',
    'Claims that hold several values with spaces between them, such as `scope`; separated by commas',
  )
  @IsList()
  readonly oidcSpaceSeparatedClaims?: string[];

  @OptionalSetting(
    'OUTLAY_OIDC_CLIENT_ID',
    "The console's public client at the issuer. With it, people sign in there",
  )
  readonly oidcClientId?: string;

  @Setting('OUTLAY_OIDC_SCOPE', 'The scopes that the console asks for')
  @IsScopes()
  readonly oidcScope: string = 'openid profile email';

  @OptionalSetting(
    'OUTLAY_OIDC_PARAMETERS',
    "More parameters for the console's authorization request, as a query string such as `audience=outlay`",
  )
  @ParsedBy(parametersIn)
  readonly oidcParameters?: Record<string, string>;

  @OptionalSetting(
    'OUTLAY_OIDC_ORIGINS',
    "Origins besides the issuer's that the console may call, for a token endpoint on another host; separated by commas",
  )
  @ParsedBy((text) => urlsIn(text).map((url) => new URL(url).origin))
  readonly oidcOrigins?: string[];

  @SeparateDuties()
  readonly separateDuties: boolean = false;

  @Setting('OUTLAY_OIDC_TASK_KEY_SECONDS', 'How long the key lasts of a task that was opened with a JWT')
  @IsWholeNumber(1, 366 * 86_400)
  readonly oidcTaskKeySeconds: number = 86_400;
}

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
