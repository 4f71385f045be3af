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
  };
}

export function mcpChallengeOf(request: FastifyRequest, settings: GatewaySettings): string | undefined {
  if (settings.oidcIssuer === undefined) return undefined;
  return `Bearer resource_metadata="${baseUrlOf(request, settings)}${ROUTES.mcp.metadata.path}"`;
}
