import type { FastifyRequest } from 'fastify';
import { ROUTES, type ResourceMetadata } from '#contracts';
import type { GatewaySettings } from '../settings.js';

/** The Host header only ever shapes what its sender is told. No token is accepted on its word. */
export function baseUrlOf(
  { headers: { host = '' } }: FastifyRequest,
  { publicUrl }: GatewaySettings,
): string {
  return publicUrl ?? `http://${/^[\w.:[\]-]+$/.test(host) ? host : 'localhost'}`;
}

/** MCP clients ask for a token with this as its audience (RFC 8707). */
export const mcpAudienceOf = ({ publicUrl }: GatewaySettings): string | undefined =>
  publicUrl && publicUrl + ROUTES.mcp.exchange.path;

/** Entra ID and Okta refuse a client that asks for no scope, and a client asks for those that it is told. */
const scopesOf = ({ mcpScope, oidcScope }: GatewaySettings): string[] =>
  (mcpScope ?? oidcScope).split(' ').filter(Boolean);

export function mcpMetadataOf(
  request: FastifyRequest,
  settings: GatewaySettings,
): ResourceMetadata | undefined {
  if (settings.oidcIssuer === undefined) return undefined;
  return {
    resource: baseUrlOf(request, settings) + ROUTES.mcp.exchange.path,
    resource_name: 'Outlay',
    authorization_servers: [settings.oidcIssuer],
    bearer_methods_supported: ['header'],
    scopes_supported: scopesOf(settings),
  };
}

export function mcpChallengeOf(request: FastifyRequest, settings: GatewaySettings): string | undefined {
  if (settings.oidcIssuer === undefined) return undefined;
  const metadataUrl = baseUrlOf(request, settings) + ROUTES.mcp.metadata.path;
  return `Bearer resource_metadata="${metadataUrl}", scope="${scopesOf(settings).join(' ')}"`;
}
