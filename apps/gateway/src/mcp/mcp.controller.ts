import { Controller, Header, Inject, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ROUTES, type Caller, type QueryOf } from '#contracts';
import { causeOf } from '#eventing';
import { CallerOf, JsonBody, Logger, Problem, problemFor, Route, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { AgentTools } from './agent-tools.js';
import { withoutNullArguments } from './arguments.js';
import { CompactTools } from './compact-tools.js';
import { DocumentTools } from './document-tools.js';
import { DriftTools } from './drift-tools.js';
import { RunTools } from './run-tools.js';
import type { Tool } from './tool.js';

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
const PROTOCOL_HEADERS = ['mcp-protocol-version', 'mcp-method', 'mcp-name'];

@Controller()
export class McpController {
  constructor(
    private readonly agentTools: AgentTools,
    private readonly compactTools: CompactTools,
    private readonly documentTools: DocumentTools,
    private readonly driftTools: DriftTools,
    private readonly runTools: RunTools,
    private readonly logger: Logger,
    @Inject(SETTINGS) private readonly settings: GatewaySettings,
  ) {}

  @Route(ROUTES.mcp.exchange)
  async exchange(
    @JsonBody() message: unknown,
    @Query() { tools }: QueryOf<typeof ROUTES.mcp.exchange>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    this.checkOrigin(request);
    // A batch would make many calls for the price of one against the rate limit. MCP itself dropped them in 2025.
    if (Array.isArray(message))
      throw Problem.invalidField('body', 'must be one JSON-RPC message, not a batch');
    const { answer } = await import('./exchange.js');
    let overLimit: Problem | undefined;
    const { status, text } = await answer(webRequestOf(request), withoutNullArguments(message), {
      tools: this.toolsFor(caller, tools === 'compact'),
      context: { caller, traceparent: request.headers.traceparent?.toString() },
      explain: (error) => {
        const problem = problemFor(error);
        if (problem.status === 413 || problem.status === 429) overLimit = problem;
        if (problem.status === 500) this.logger.error({ cause: causeOf(error) }, 'A tool failed');
        return problem.message;
      },
    });
    if (overLimit) throw overLimit;
    await (text === ''
      ? reply.code(status).send()
      : reply.code(status).type('application/json').header('cache-control', 'no-store').send(text));
  }

  private toolsFor({ role }: Caller, isCompact: boolean): readonly Tool[] {
    const { tools } = isCompact ? this.compactTools : this.agentTools;
    return [
      ...(role === 'agent' ? [...tools, ...this.runTools.tools, ...this.documentTools.tools] : []),
      ...(isCompact ? [] : this.driftTools.tools),
    ];
  }

  @Route(ROUTES.mcp.noStream)
  @Header('allow', 'POST')
  noStream(): void {}

  /** An origin that merely equals the Host header is what DNS rebinding looks like, so only loopback passes that way. */
  private checkOrigin({ headers: { origin, host = '' } }: FastifyRequest): void {
    if (origin === undefined || this.settings.mcpOrigins?.includes(origin)) return;
    if (LOOPBACK_HOST.test(host) && origin === `http://${host}`) return;
    throw Problem.forbidden(
      'Pages of this origin may not call MCP. An admin can list it in OUTLAY_MCP_ORIGINS.',
    );
  }
}

/** The SDK refuses a request unless it names these types, and every answer here is JSON anyway. */
function webRequestOf({ headers }: FastifyRequest): Request {
  const passed = PROTOCOL_HEADERS.flatMap((name) =>
    headers[name] === undefined ? [] : [[name, String(headers[name])] as const],
  );
  return new Request('http://gateway/mcp', {
    method: 'POST',
    headers: {
      ...Object.fromEntries(passed),
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
  });
}
