import type { Command } from 'commander';
import type { ApiKey, NewApiKey } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table } from '../terminal.js';

const pathOf = (id: string, action: string): string => `/v1/keys/${encodeURIComponent(id)}/${action}`;

function stateOf({ revokedAt, expiresAt }: ApiKey): string {
  if (revokedAt) return `revoked ${revokedAt}`;
  return expiresAt ? `${Date.parse(expiresAt) <= Date.now() ? 'expired' : 'expires'} ${expiresAt}` : 'active';
}

export function addKey(program: Command): void {
  const key = program.command('key').description('keys for agents and people');
  withGatewayOptions(key.command('create <name> <role>'))
    .description('make a key; the role is admin, approver, auditor, finance or agent')
    .option('--expires-at <instant>', 'such as 2027-01-01T00:00:00Z')
    .action(async (name: string, role: string, options: GatewayOptions & { expiresAt?: string }) => {
      const made = await Gateway.from(options).post<NewApiKey>('/v1/keys', {
        name,
        role,
        expiresAt: options.expiresAt,
      });
      report(options, made, made.key);
    });
  withGatewayOptions(key.command('list'))
    .description('list keys')
    .action(async (options: GatewayOptions) => {
      const items = await Gateway.from(options).list<ApiKey>('/v1/keys');
      const rows = items.map((item) => [item.id, item.name, item.role, item.taskId ?? '', stateOf(item)]);
      report(options, { items }, ...table([['ID', 'NAME', 'ROLE', 'TASK', 'STATE'], ...rows]));
    });
  withGatewayOptions(key.command('expire <id> [instant]'))
    .description('set when a key expires; now by default')
    .action(async (id: string, expiresAt: string | undefined, options: GatewayOptions) => {
      const changed = await Gateway.from(options).post<ApiKey>(pathOf(id, 'expire'), { expiresAt });
      report(options, changed, `${id}: ${stateOf(changed)}`);
    });
  withGatewayOptions(key.command('revoke <id>'))
    .description('revoke a key, and the keys of tasks that it opened')
    .action(async (id: string, options: GatewayOptions) => {
      const changed = await Gateway.from(options).post<ApiKey>(pathOf(id, 'revoke'));
      report(options, changed, `${id}: ${stateOf(changed)}`);
    });
}
