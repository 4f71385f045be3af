import { generateKeyPairSync } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { Option, type Command } from 'commander';
import { API } from '#api';
import { messageOf, UsageError } from '../failure.js';
import { readTextFile, writePrivateFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { report, table, type JsonOption } from '../terminal.js';

export function addIssuer(program: Command): void {
  program
    .command('keygen')
    .description('make a key pair for signing mandates offline, or a new signing key for a service')
    .option('--out <file>', 'the private key; the public one gets .pub added', 'issuer.key')
    .addOption(new Option('--algorithm <name>').choices(['EdDSA', 'ES256']).default('EdDSA'))
    .option('--json', 'print JSON')
    .action(keygen);
  const issuer = program.command('issuer').description('the keys whose mandates are trusted');
  withGatewayOptions(issuer.command('add <name> <public-key-file>')).description('trust a key').action(add);
  withGatewayOptions(issuer.command('list'))
    .description('list issuers')
    .action(async (options: GatewayOptions) => {
      const { items } = await Gateway.from(options).send(API.issuers.list());
      const rows = items.map(({ id, name, addedAt, retiredAt }) => [id, name, addedAt, retiredAt ?? '']);
      report(options, { items }, ...table([['ID', 'NAME', 'ADDED', 'RETIRED'], ...rows]));
    });
  withGatewayOptions(issuer.command('retire <id>'))
    .description('take no more mandates from a key; those that it signed stay in force')
    .action(async (id: string, options: GatewayOptions) => {
      const retired = await Gateway.from(options).send(API.issuers.retire({ id }));
      report(options, retired, `Retired ${retired.name}'s key ${retired.id}.`);
    });
}

async function keygen(options: JsonOption & { out: string; algorithm: string }): Promise<void> {
  const { issuerIdOf, issuerJwkOf } = await import('#spending');
  const [privateKeyFile, publicKeyFile] = [options.out, `${options.out}.pub`];
  if (existsSync(privateKeyFile) || existsSync(publicKeyFile))
    throw new UsageError(`${privateKeyFile} exists already. Choose another --out.`);
  const pair =
    options.algorithm === 'ES256'
      ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
      : generateKeyPairSync('ed25519');
  writePrivateFile(privateKeyFile, pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString());
  writeFileSync(publicKeyFile, pair.publicKey.export({ type: 'spki', format: 'pem' }));
  const publicKey = issuerJwkOf(pair.publicKey);
  report(
    options,
    { id: publicKey && issuerIdOf(publicKey), privateKeyFile, publicKeyFile, publicKey },
    `Keep ${privateKeyFile} secret. Its public half is ${JSON.stringify(publicKey)}`,
    `To trust its mandates: outlay issuer add NAME ${publicKeyFile}`,
  );
}

function jsonIn(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${file} is not JSON: ${messageOf(error)}`);
  }
}

async function add(name: string, file: string, options: GatewayOptions): Promise<void> {
  // A key that is pasted from a page may have no-break spaces.
  const text = readTextFile(file)
    .replace(/\p{Zs}/gu, ' ')
    .trim();
  if (/PRIVATE KEY|"d"\s*:/.test(text)) throw new UsageError(`${file} is a private key. Give the .pub file.`);
  const publicKey: unknown = text.startsWith('{') ? jsonIn(text, file) : text;
  const added = await Gateway.from(options).send(API.issuers.add({ body: { name, publicKey } }));
  report(options, added, `${added.name} may sign mandates with the key ${added.id}.`);
}
