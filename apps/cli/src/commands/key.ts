import type { Command } from 'commander';
import { API } from '#api';
import type { ApiKey, Role } from '#contracts';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeRevocation } from '../keys/revocation-text.js';
import { describeRecall } from '../payments/stop-text.js';
import { report, table } from '../terminal.js';

function stateOf({ revokedAt, expiresAt }: ApiKey): string {
  if (revokedAt) return `revoked ${revokedAt}`;
  return expiresAt ? `${Date.parse(expiresAt) <= Date.now() ? 'expired' : 'expires'} ${expiresAt}` : 'active';
}

export function addKey(program: Command): void {
  const key = program.command('key').description('keys for agents and people');
  withGatewayOptions(key.command('create <name> <role>'))
    .description(
      'make a key; the role is admin, approver, auditor, finance or agent, or several as in approver,finance',
    )
    .option(
      '--group <name>',
      'a group that approval tiers name; repeat it for more',
      (name, names: string[] = []) => [...names, name],
    )
    .option('--expires-at <instant>', 'such as 2027-01-01T00:00:00Z')
    .action(
      async (
        name: string,
        given: string,
        options: GatewayOptions & { expiresAt?: string; group?: string[] },
      ) => {
        const [role, ...roles] = given.split(',').map((each) => each.trim() as Role);
        const body = {
          name,
          role,
          roles: roles.length > 0 ? roles : undefined,
          groups: options.group,
          expiresAt: options.expiresAt,
        };
        const made = await Gateway.from(options).send(API.keys.create({ body }));
        report(options, made, made.key);
      },
    );
  withGatewayOptions(key.command('list'))
    .description('list keys')
    .action(async (options: GatewayOptions) => {
      const { rolesOf } = await import('#contracts');
      const items = await Gateway.from(options).list(API.keys.list());
      const rows = items.map((item) => [
        item.id,
        item.name,
        rolesOf(item).join(','),
        item.taskId ?? '',
        stateOf(item),
        item.groups?.join(', ') ?? '',
      ]);
      report(options, { items }, ...table([['ID', 'NAME', 'ROLE', 'TASK', 'STATE', 'GROUPS'], ...rows]));
    });
  withGatewayOptions(key.command('expire <id> [instant]'))
    .description('set when a key expires; now by default')
    .action(async (id: string, expiresAt: string | undefined, options: GatewayOptions) => {
      const changed = await Gateway.from(options).send(API.keys.expire({ id, body: { expiresAt } }));
      report(options, changed, `${id}: ${stateOf(changed)}`);
    });
  withGatewayOptions(key.command('revoke <id>'))
    .description(
      'revoke a key and the keys of its tasks, end their holds and unsent payments, and list what they did in the last day',
    )
    .action(async (id: string, options: GatewayOptions) => {
      const changed = await Gateway.from(options).send(API.keys.revoke({ id }));
      report(
        options,
        changed,
        `${id}: ${stateOf(changed)}`,
        describeRecall(changed),
        describeRevocation(changed),
      );
    });
}
