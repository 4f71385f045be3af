import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';

const ROOT = fileURLToPath(new URL('../../../console/dist', import.meta.url));

/** With Trusted Types and no policy for them, the browser refuses to turn any string into markup. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

/** The console calls another host only to sign in. */
function connectSources({ oidcIssuer, oidcClientId, oidcOrigins = [] }: GatewaySettings): string {
  const provider = oidcIssuer && oidcClientId ? [new URL(oidcIssuer).origin, ...oidcOrigins] : [];
  return ["connect-src 'self'", ...provider].join(' ');
}

export async function serveConsole(app: NestFastifyApplication): Promise<void> {
  const policy = `${CONTENT_SECURITY_POLICY}; ${connectSources(app.get<GatewaySettings>(SETTINGS))}`;
  await app.register(fastifyStatic, {
    root: ROOT,
    // A route for each file, so that any other path still answers with a problem.
    wildcard: false,
    decorateReply: false,
    cacheControl: false,
    setHeaders(reply, path) {
      reply.headers({
        'content-security-policy': policy,
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
        // Every other file has a hash of its content in its name.
        'cache-control': path.endsWith('.html') ? 'no-cache' : 'public, max-age=31536000, immutable',
      });
    },
  });
}
