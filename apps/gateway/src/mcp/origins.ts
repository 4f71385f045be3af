import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyRequest } from 'fastify';
import { ROUTES } from '#contracts';
import { Problem, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
const PATHS: readonly string[] = [ROUTES.mcp.exchange.path, ROUTES.mcp.metadata.path];

/** Which web pages may call MCP. No other route answers another origin. */
@Injectable()
export class Origins implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost<FastifyAdapter>,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  onModuleInit(): void {
    const { mcpOrigins } = this.settings;
    if (!mcpOrigins) return;
    this.host.httpAdapter.enableCors({
      delegator: ({ url }: FastifyRequest) =>
        Promise.resolve({
          origin: PATHS.includes(url.replace(/\?.*/s, '')) && mcpOrigins,
          methods: ['GET', 'POST'],
          // A page learns from a 401 where to get its token.
          exposedHeaders: ['www-authenticate', 'retry-after'],
          maxAge: 600,
        }),
    });
  }

  /** An origin that merely equals the Host header is what DNS rebinding looks like, so only loopback passes that way. */
  check({ headers: { origin, host = '' } }: FastifyRequest): void {
    if (origin === undefined || this.settings.mcpOrigins?.includes(origin)) return;
    if (LOOPBACK_HOST.test(host) && origin === `http://${host}`) return;
    throw Problem.forbidden(
      'Pages of this origin may not call MCP. An admin can list it in OUTLAY_MCP_ORIGINS.',
    );
  }
}
