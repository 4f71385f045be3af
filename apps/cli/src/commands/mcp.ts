import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import type { Command } from 'commander';
import { API } from '#api';
import { messageOf, UsageError } from '../failure.js';
import { Gateway, keyFromEnvironment, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { printError } from '../terminal.js';

const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
const SERVER_ERROR = -32_000;

export function addMcp(program: Command): void {
  withGatewayOptions(program.command('mcp'))
    .description("serve MCP over stdio for a desktop client, by way of a gateway; it needs an agent's key")
    .option('--compact', 'offer the tools with short answers, which suit a model better')
    .action(relayStdio);
}

/** Only a relay: the gateway answers every message, so stdio and HTTP cannot differ. */
async function relayStdio(options: GatewayOptions & { compact?: boolean }): Promise<void> {
  if (!(options.apiKey ?? keyFromEnvironment())) throw new UsageError("Give the agent's key in OUTLAY_KEY.");
  const gateway = Gateway.from(options);
  const { StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
  const transport = new StdioServerTransport();
  transport.onerror = (error) => printError(`outlay: ${error.message}`);
  transport.onmessage = (message) => {
    // The gateway keeps no session, so notifications and replies have nothing to act on.
    if (!('id' in message && 'method' in message)) return;
    void forward(gateway, options.compact ? 'compact' : undefined, message)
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
  tools: 'compact' | undefined,
  message: Extract<JSONRPCMessage, { method: string }>,
): Promise<unknown> {
  const { name, _meta: meta } = (message.params ?? {}) as { name?: string; _meta?: Record<string, string> };
  const version = meta?.[VERSION_KEY];
  const named: Record<string, string> = name === undefined ? {} : { 'mcp-name': name };
  const headers =
    version === undefined ? {} : { 'mcp-protocol-version': version, 'mcp-method': message.method, ...named };
  return gateway.send(API.mcp.exchange({ query: { tools }, body: message, headers }));
}
