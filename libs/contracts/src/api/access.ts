import { z } from 'zod';
import { Instant, pageOf, ROLES, type Actor } from '../values.js';

/** Who is calling, as the gateway established it. */
export const Caller = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  taskId: z.string().optional().describe('Set for a key that works for one task only.'),
});
export type Caller = z.infer<typeof Caller>;

export function actorOf({ id, name, role }: Caller): Actor {
  return { id, name, role };
}

export const ApiKey = Caller.extend({
  createdAt: Instant,
  expiresAt: Instant.nullable(),
  revokedAt: Instant.nullable(),
});
export type ApiKey = z.infer<typeof ApiKey>;

export const NewApiKey = ApiKey.extend({ key: z.string().describe('Shown once; only its hash is stored.') });
export type NewApiKey = z.infer<typeof NewApiKey>;

export const ApiKeyPage = pageOf(ApiKey);

export const Jwks = z.object({
  keys: z.array(
    z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string(), kid: z.string() }),
  ),
});
export type Jwks = z.infer<typeof Jwks>;

export const Health = z.object({ status: z.literal('ok'), checks: z.record(z.string(), z.string()) });
export type Health = z.infer<typeof Health>;
