import { Controller, Header, Inject, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ROUTES, type ResourceMetadata, type SignInOptions } from '#contracts';
import { Problem, Route, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { mcpMetadataOf } from './protected-resource.js';

/** Tells a client that has no token yet where to get one. */
@Controller()
export class OidcController {
  constructor(@Inject(SETTINGS) private readonly settings: GatewaySettings) {}

  @Route(ROUTES.keys.signIn)
  signIn(): SignInOptions {
    const {
      oidcIssuer: issuer,
      oidcClientId: clientId,
      oidcScope: scope,
      oidcParameters: parameters = {},
    } = this.settings;
    return { oidc: issuer && clientId ? { issuer, clientId, scope, parameters } : null };
  }

  @Route(ROUTES.mcp.metadata)
  @Header('cache-control', 'no-store')
  metadata(@Req() request: FastifyRequest): ResourceMetadata {
    const metadata = mcpMetadataOf(request, this.settings);
    if (!metadata)
      throw Problem.notFound('This gateway takes keys only. An admin can set OUTLAY_OIDC_ISSUER.');
    return metadata;
  }
}
