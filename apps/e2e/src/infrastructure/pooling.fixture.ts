import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '#contracts';

/** With the usual workaround, which drops a search path that is given at login. */
export const SESSION_MODE = ['pool_mode = session', 'ignore_startup_parameters = options'];

/** No transaction finds anything of an earlier one, and a service has fewer sessions than connections. */
export const TRANSACTION_MODE = [
  'pool_mode = transaction',
  'default_pool_size = 3',
  'server_round_robin = 1',
  'server_reset_query_always = 1',
];

/** By role, from the folder of `outlay init`. */
export function rolePasswordsIn(folder: string, rolePrefix: string): Record<string, string> {
  return Object.fromEntries(
    [...SERVICES, 'owner'].map((holder) => [
      rolePrefix + holder.replace('-', '_'),
      readFileSync(join(folder, holder, 'database-password'), 'utf8'),
    ]),
  );
}
