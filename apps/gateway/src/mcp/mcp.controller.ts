import { Controller, Header, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ROUTES, type Caller, type QueryOf } from '#contracts';
import { causeOf } from '#eventing';
import { CallerOf, JsonBody, Logger, Problem, problemFor, Route } from '#service';
import { withArgumentsAsObject } from './arguments.js';
import { BriefPayment } from './brief-views.js';
import { HoldTasks } from './hold-tasks.js';
import { Origins } from './origins.js';
import { ToolSets } from './tool-sets.js';

const PROTOCOL_HEADERS = ['mcp-protocol-version', 'mcp-method', 'mcp-name'];

@Controller()
export class McpController {
  constructor(
    private readonly toolSets: ToolSets,
    private readonly holdTasks: HoldTasks,
    private readonly origins: Origins,
    private readonly logger: Logger,
  ) {}

  @Route(ROUTES.mcp.exchange)
  async exchange(
    @JsonBody() message: unknown,
    @Query() { tools }: QueryOf<typeof ROUTES.mcp.exchange>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    this.origins.check(request);
    // A batch would make many calls for the price of one against the rate limit. MCP itself dropped them in 2025.
    if (Array.isArray(message))
      throw Problem.invalidField('body', 'must be one JSON-RPC message, not a batch');
    const { answer } = await import('./exchange.js');
    const wantsAll = tools === 'all' || tools === 'full';
    const { listed, unlisted } = this.toolSets.of(caller, wantsAll);
    const isCall = (message as { method?: unknown } | null)?.method === 'tools/call';
    let overLimit: Problem | undefined;
    const { status, text } = await answer(webRequestOf(request), withArgumentsAsObject(message), {
      tools: isCall ? [...listed, ...unlisted] : listed,
      holds:
        caller.role === 'agent'
          ? this.holdTasks.storeFor(caller, (payment) => (wantsAll ? payment : BriefPayment.parse(payment)))
          : undefined,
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

  @Route(ROUTES.mcp.noStream)
  @Header('allow', 'POST')
  noStream(): void {}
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
