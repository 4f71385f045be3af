import { InvalidArgumentError, Option } from 'commander';

export const SQL_NAME = /^[a-z][a-z0-9_]{0,39}$/;

export function asSqlName(name: string): string {
  if (!SQL_NAME.test(name)) throw new InvalidArgumentError('Use lower-case letters, digits and underscores.');
  return name;
}

export const rolePrefixOption = (): Option =>
  new Option('--role-prefix <prefix>', "begins the names of the services' database roles")
    .env('OUTLAY_DATABASE_ROLE_PREFIX')
    .default('outlay_')
    .argParser(asSqlName);
