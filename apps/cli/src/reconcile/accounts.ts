import type { Command } from 'commander';
import { API } from '#api';
import type { Accounts } from '#contracts';
import { readTextFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report } from '../terminal.js';
import { misuseApart } from './status.js';

export function addAccounts(reconcile: Command): void {
  withGatewayOptions(reconcile.command('accounts'))
    .description("show the mapping from the journal's rows to the accounts of the books, or replace it")
    .argument('[file]', 'the new mapping, as JSON or YAML')
    .action(misuseApart(accounts));
}

async function accounts(file: string | undefined, options: GatewayOptions): Promise<void> {
  const gateway = Gateway.from(options);
  const { parseAccounts } = await import('../terms-file.js');
  const answer = await gateway.send(
    file === undefined
      ? API.accounts.read()
      : API.accounts.set({ body: parseAccounts(readTextFile(file), file) }),
  );
  report(options, answer, await asYaml(answer));
}

/** What it prints can be edited and set again. */
async function asYaml({ mapping, version, setBy }: Accounts): Promise<string[]> {
  if (!mapping) return ['No mapping is set.'];
  const { stringify } = await import('yaml');
  return [`# Version ${version}, set by ${setBy?.name}`, ...stringify(mapping).trimEnd().split('\n')];
}
