import {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
  type CallToolResult,
} from '@modelcontextprotocol/server';
import { readArguments } from './arguments.js';
import type { Tool, ToolCall } from './tool.js';

const INSTRUCTIONS =
  'Outlay checks each payment against a mandate that a person signed. Call list_mandates to see what you may pay, then pay. ' +
  'A denial is final for that proposal: do what its message says, and do not look for a way around it.';

export interface Exchange {
  readonly tools: readonly Tool[];
  readonly context: Omit<ToolCall, 'args' | 'sent'>;
  /** Turns a tool's failure into a sentence for the model. */
  readonly explain: (error: unknown) => string;
}

function serverFor({ tools, context, explain }: Exchange): McpServer {
  const server = new McpServer(
    { name: 'outlay', version: '1' },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  for (const { name, run, ...description } of tools) {
    server.registerTool(name, description, async (args): Promise<CallToolResult> => {
      try {
        const sent = args as ToolCall['args'];
        const result = await run({
          ...context,
          sent,
          args: readArguments(description.inputSchema.source, sent),
        });
        return {
          content: [{ type: 'text', text: JSON.stringify(result) }],
          structuredContent: { ...result },
        };
      } catch (error) {
        return { content: [{ type: 'text', text: explain(error) }], isError: true };
      }
    });
  }
  return server;
}

/** Answers one request with plain JSON, in whichever revision it came, on a server that lives no longer than it. */
export async function answer(
  request: Request,
  parsedBody: unknown,
  exchange: Exchange,
): Promise<{ status: number; text: string }> {
  if (await isLegacyRequest(request, parsedBody)) {
    // The SDK's own fallback for older clients answers with an event stream, which a bare curl does not expect.
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    const server = serverFor(exchange);
    await server.connect(transport);
    return read(transport.handleRequest(request, { parsedBody })).finally(() => server.close());
  }
  const handler = createMcpHandler(() => serverFor(exchange), { legacy: 'reject', maxSubscriptions: 0 });
  return read(handler.fetch(request, { parsedBody })).finally(() => handler.close());
}

async function read(pending: Promise<Response>): Promise<{ status: number; text: string }> {
  const response = await pending;
  return { status: response.status, text: await response.text() };
}
