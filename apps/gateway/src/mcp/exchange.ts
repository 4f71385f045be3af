import {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
  type CallToolResult,
} from '@modelcontextprotocol/server';
import {
  declaresTasksExtension,
  TasksExtension,
  type TaskStore,
} from '@modelcontextprotocol/server/ext/tasks';
import { resultOf, type Tool, type ToolCall } from './tool.js';

const INSTRUCTIONS =
  'Outlay checks each payment against a mandate that a person signed. Call list_mandates to see what you may pay, then pay. ' +
  'A denial is final for that proposal: do what its message says, and do not look for a way around it.';

export interface Exchange {
  readonly tools: readonly Tool[];
  readonly context: Omit<ToolCall, 'sent'>;
  /** Only an agent has any. */
  readonly holds: TaskStore | undefined;
  /** Turns a failure into a sentence for the model. */
  readonly explain: (error: unknown) => string;
}

/** The SDK would send the message of any error, a defect's too. */
function explaining(store: TaskStore, explain: Exchange['explain']): TaskStore {
  const fail = (error: unknown): never => {
    throw new ProtocolError(ProtocolErrorCode.InternalError, explain(error));
  };
  return {
    ...store,
    get: (id) => store.get(id).catch(fail),
    update: (id, responses) => store.update(id, responses).catch(fail),
    cancel: (id) => store.cancel(id).catch(fail),
  };
}

function serverFor({ tools, context, holds, explain }: Exchange): McpServer {
  const tasks = holds && new TasksExtension(explaining(holds, explain));
  const server = new McpServer(
    { name: 'outlay', version: '1' },
    {
      instructions: INSTRUCTIONS,
      capabilities: { tools: { listChanged: false } },
      extensions: tasks ? [tasks] : [],
    },
  );
  for (const { name, run, whole, ...description } of tools) {
    server.registerTool(name, description, async (sent, request): Promise<CallToolResult> => {
      try {
        const result = await run({ ...context, sent: sent as ToolCall['sent'] });
        const isHeld = name === 'pay' && 'status' in result && result.status === 'held';
        return isHeld && tasks && declaresTasksExtension(request)
          ? await tasks.create(request, { context: result })
          : resultOf(result);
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
