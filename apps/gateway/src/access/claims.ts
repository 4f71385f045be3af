import { LIMITS, OIDC_PREFIX, type Caller } from '#contracts';
import type { GatewaySettings, RoleRule } from '../settings.js';

type Claims = Readonly<Record<string, unknown>>;
type ClaimSettings = Pick<
  GatewaySettings,
  'oidcRoles' | 'oidcAddRoles' | 'oidcNameClaim' | 'oidcGroupsClaim' | 'oidcSpaceSeparatedClaims'
>;

/** A claim's own name may hold dots, as `kubernetes.io` does, so the whole path is tried before it is split. */
function claimAt(claims: unknown, path: string): unknown {
  if (typeof claims !== 'object' || claims === null || Array.isArray(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return (claims as Claims)[path];
  return Object.entries(claims)
    .filter(([name]) => path.startsWith(`${name}.`))
    .map(([name, inner]) => claimAt(inner, path.slice(name.length + 1)))
    .find((value) => value !== undefined);
}

/** Only listed claims are split: the group "Not admins" must not match a rule for "admins". */
function valuesOf(claims: Claims, path: string | undefined, settings: ClaimSettings): string[] {
  if (path === undefined) return [];
  const values = [claimAt(claims, path)].flat().filter((value) => typeof value === 'string');
  return settings.oidcSpaceSeparatedClaims?.includes(path)
    ? values.flatMap((value) => value.split(' ').filter(Boolean))
    : values;
}

function readableName(claims: Claims, path: string | undefined): string | undefined {
  const name = path === undefined ? undefined : claimAt(claims, path);
  if (typeof name !== 'string') return undefined;
  return (
    name
      .replace(/\p{Cc}/gu, ' ')
      .trim()
      .slice(0, LIMITS.nameChars)
      .toWellFormed() || undefined
  );
}

/** Who a verified token stands for, and the rule that gave them `role`. Undefined if no rule matches. */
export function identify(
  claims: Claims,
  settings: ClaimSettings,
): { caller: Caller; rule: RoleRule } | undefined {
  const { oidcRoles = [], oidcAddRoles, oidcNameClaim, oidcGroupsClaim } = settings;
  const matching = oidcRoles.filter(({ claim, value }) => valuesOf(claims, claim, settings).includes(value));
  const [first] = matching;
  if (!first) return undefined;
  const subject = String(claims.sub).toWellFormed();
  const id = OIDC_PREFIX + subject;
  // An agent's name decides which mandates it spends under, and people can often edit their own name claim.
  if (first.role === 'agent')
    return { caller: { id, name: first.name ?? subject, role: 'agent' }, rule: first };
  const rules = oidcAddRoles ? matching.filter(({ role }) => role !== 'agent') : [first];
  // An admin can open tasks, whose keys must end with the rule that made them an admin.
  const rule = rules.find(({ role }) => role === 'admin') ?? first;
  const roles = [...new Set([rule, ...rules].map(({ role }) => role))];
  const groups = [...new Set(valuesOf(claims, oidcGroupsClaim, settings))];
  const caller = {
    id,
    name: first.name ?? readableName(claims, oidcNameClaim) ?? subject,
    role: rule.role,
    roles: roles.length > 1 ? roles : undefined,
    groups: groups.length > 0 ? groups : undefined,
  };
  return { caller, rule };
}
