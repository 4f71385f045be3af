import { z } from 'zod';
import { Ap2ReceiptKey } from './ap2.js';
import { Instant, pageOf, ROLES, type Actor, type Role } from '../values.js';

/** Who is calling, as the gateway established it. */
export const Caller = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  roles: z
    .array(z.enum(ROLES))
    .optional()
    .describe('All of them, `role` first. Set where there are several.'),
  taskId: z.string().optional().describe('Set for a key that works for one task only.'),
  groups: z.array(z.string()).optional().describe('What approval tiers name.'),
});
export type Caller = z.infer<typeof Caller> & {
  /**
   * Set only while duties are separated: the names of the keys that this person made, or that those keys made.
   * `many` stands for more than a header can carry.
   */
  readonly madeKeys?: readonly string[] | 'many';
};

/** A caller whom the identity provider vouches for has this before its subject, as its id. */
export const OIDC_PREFIX = 'oidc:';

export const rolesOf = ({ role, roles }: Pick<Caller, 'role' | 'roles'>): readonly Role[] => roles ?? [role];

export function actorOf({ id, name, role }: Caller): Actor {
  return { id, name, role };
}

export const ApiKey = Caller.extend({
  createdAt: Instant,
  expiresAt: Instant.nullable(),
  revokedAt: Instant.nullable(),
  parentRevokedAt: Instant.optional().describe(
    "In lists, for a task's key: when a key that it descends from was revoked, which ended it too.",
  ),
});
export type ApiKey = z.infer<typeof ApiKey>;

export const NewApiKey = ApiKey.extend({ key: z.string().describe('Shown once; only its hash is stored.') });
export type NewApiKey = z.infer<typeof NewApiKey>;

export const ApiKeyPage = pageOf(ApiKey);

export const Jwks = z.object({
  keys: z.array(
    z.union([
      z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string(), kid: z.string() }),
      Ap2ReceiptKey,
    ]),
  ),
});
export type Jwks = z.infer<typeof Jwks>;

export const OidcClient = z.object({
  issuer: z.string(),
  clientId: z.string(),
  scope: z.string(),
  parameters: z.record(z.string(), z.string()).describe('Added to the authorization request.'),
});
export type OidcClient = z.infer<typeof OidcClient>;

export const SignInOptions = z.object({ oidc: OidcClient.nullable() });
export type SignInOptions = z.infer<typeof SignInOptions>;

/** RFC 9728. */
export const ResourceMetadata = z.object({
  resource: z.string(),
  resource_name: z.string(),
  authorization_servers: z.array(z.string()),
  bearer_methods_supported: z.array(z.string()),
  scopes_supported: z.array(z.string()),
});
export type ResourceMetadata = z.infer<typeof ResourceMetadata>;

export const Health = z.object({ status: z.literal('ok'), checks: z.record(z.string(), z.string()) });
export type Health = z.infer<typeof Health>;
