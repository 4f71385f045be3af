import type { BodyOf, Caller, ROUTES } from '#contracts';
import { Problem } from '#service';

export type KeyRequest = Omit<Caller, 'id' | 'madeKeys'> & { readonly expiresAt?: string | undefined };

/** A caller's groups reach the services in a header. */
const GROUPS_BYTES = 8_000;

export function readKeyRequest(body: BodyOf<typeof ROUTES.keys.create>, nowMs: number): KeyRequest {
  const { name, expiresAt } = body;
  const roles = [...new Set([body.role ?? [], body.roles ?? []].flat())];
  const groups = [...new Set(body.groups)];
  const [role] = roles;
  if (!role) throw Problem.invalidField('role', 'is required');
  if (roles.includes('agent') && roles.length > 1)
    throw Problem.invalidField(
      'roles',
      'cannot join agent with another role: whoever proposes must not also oversee',
    );
  if (role === 'agent' && groups.length > 0)
    throw Problem.invalidField('groups', 'are for people, and an agent approves nothing');
  if (Buffer.byteLength(JSON.stringify(groups)) > GROUPS_BYTES)
    throw Problem.invalidField('groups', `must take at most ${GROUPS_BYTES} bytes together`);
  if (Date.parse(expiresAt ?? '') <= nowMs) throw Problem.invalidField('expiresAt', 'must be in the future');
  return {
    name,
    role,
    roles: roles.length > 1 ? roles : undefined,
    groups: groups.length > 0 ? groups : undefined,
    expiresAt,
  };
}
