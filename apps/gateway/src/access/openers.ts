import { OIDC_PREFIX } from '#contracts';
import { canonicalJson, sha256Hex } from '#signing';
import type { GatewaySettings, RoleRule } from '../settings.js';

export const FIRST_ADMIN_ID = 'key-first-admin';

const RULE_PREFIX = 'oidc-rule:';

/** A task's key descends from the key that opened it. A token is no key, so the rule that admitted it takes that place. */
export const idOfRule = (issuer: string | undefined, rule: RoleRule): string =>
  RULE_PREFIX + sha256Hex(canonicalJson([issuer ?? '', rule])).slice(0, 32);

/** Every first admin key has one id, and a task must end when the one that opened it is replaced. */
export const idOfFirstAdminKey = ({ adminKeyHash = '' }: GatewaySettings): string =>
  `${FIRST_ADMIN_ID}:${sha256Hex(adminKeyHash).slice(0, 32)}`;

export const isTokenOpener = (id: string): boolean =>
  id.startsWith(RULE_PREFIX) || id.startsWith(OIDC_PREFIX);

/** Whether an opener that is not in the table of keys would still be let in. */
export function isStillAdmitted(id: string, agent: string, settings: GatewaySettings): boolean {
  const { oidcIssuer, oidcRoles = [], adminKeyHash } = settings;
  // Release 1 did not note which key it was.
  if (id === FIRST_ADMIN_ID) return adminKeyHash !== undefined;
  if (id.startsWith(FIRST_ADMIN_ID)) return id === idOfFirstAdminKey(settings);
  if (id.startsWith(RULE_PREFIX)) return oidcRoles.some((rule) => idOfRule(oidcIssuer, rule) === id);
  // Release 1 kept only the token's subject, so any rule that could have admitted it counts.
  const subject = id.slice(OIDC_PREFIX.length);
  return oidcRoles.some(
    ({ claim, value, role, name = subject }) =>
      (claim !== 'sub' || value === subject) && (role === 'admin' || (role === 'agent' && name === agent)),
  );
}
