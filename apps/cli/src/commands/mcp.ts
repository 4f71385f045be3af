import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { Option, type Command } from 'commander';
import { API } from '#api';
import { messageOf, UsageError } from '../failure.js';
import { Gateway, keyFromEnvironment, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { printError } from '../terminal.js';

const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const SERVER_ERROR = -32_000;

interface Params {
  readonly name?: string;
  readonly taskId?: string;
  readonly _meta?: Record<string, string>;
}

export function addMcp(program: Command): void {
  withGatewayOptions(program.command('mcp'))
    .description("serve MCP over stdio for a desktop client, by way of a gateway; it needs an agent's key")
    .addOption(
      new Option('--all', 'give whole answers, with receipts, and list the drift tools').conflicts('compact'),
    )
    .option('--compact', 'give the short answers that suit a model; this is the default')
    .action(relayStdio);
}

/** Only a relay: the gateway answers every message, so stdio and HTTP cannot differ. */
async function relayStdio(options: GatewayOptions & { all?: boolean }): Promise<void> {
  if (!(options.apiKey ?? keyFromEnvironment())) throw new UsageError("Give the agent's key in OUTLAY_KEY.");
  const gateway = Gateway.from(options);
  const { StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  const transport = new StdioServerTransport();
  transport.onerror = (error) => printError(`outlay: ${error.message}`);
  transport.onmessage = (message) => {
    // The gateway keeps no session, so notifications and replies have nothing to act on.
    if (!('id' in message && 'method' in message)) return;
    // By the names that a gateway of 2.0.0 knows too.
    void forward(gateway, options.all ? 'full' : 'compact', message)
      .catch((error: unknown) => ({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: SERVER_ERROR, message: messageOf(error) },
      }))
      // Written directly: the transport closes when its input ends, and answers may still be due.
      .then((answer) => process.stdout.write(`${JSON.stringify(answer)}\n`));
  };
  await transport.start();
}

function forward(
  gateway: Gateway,
  tools: 'full' | 'compact',
  message: Extract<JSONRPCMessage, { method: string }>,
): Promise<unknown> {
  const { taskId, name = taskId, _meta: meta } = (message.params ?? {}) as Params;
  const version = meta?.[VERSION_KEY];
  const named: Record<string, string> = name === undefined ? {} : { 'mcp-name': name };
  const headers =
    version === undefined ? {} : { 'mcp-protocol-version': version, 'mcp-method': message.method, ...named };
  return gateway.send(API.mcp.exchange({ query: { tools }, body: message, headers }));
}
