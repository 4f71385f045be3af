import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../failure.js';
import { DEFAULT_DATA_FOLDER, locateGateway, type GatewayOptions } from '../gateway.js';
import { shutDown, stopRequested } from '../signals.js';
import { printError, report } from '../terminal.js';

interface Options extends GatewayOptions {
  readonly port: string;
  readonly dir: string;
}

export function addPayPalProxy(program: Command): void {
  program
    .command('paypal-proxy')
    .description(
      "answer for PayPal's API from a gateway, as the HTTPS_PROXY of a program whose SDK has fixed hosts",
    )
    .option('--url <url>', 'the gateway; OUTLAY_URL by default')
    .option(
      '--data <dir>',
      `without a URL, the folder of a running "outlay up" (default: ${DEFAULT_DATA_FOLDER})`,
    )
    .option('--port <port>', 'the loopback port to listen on, or 0 for any that is free', '8443')
    .option('--dir <dir>', 'where its certificates are kept', '.outlay-proxy')
    .option('--json', 'print the variables as JSON')
    .action(serve);
}

const forShell = (value: string): string =>
  /^[\w./:-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;

async function serve(options: Options): Promise<void> {
  if (!/^\d+$/.test(options.port) || Number(options.port) > 65_535)
    throw new UsageError('--port must be a whole number from 0 to 65535.');
  const { url } = locateGateway(options);
  const stopped = stopRequested();
  const { loadCertificates } = await import('../paypal-proxy/certificates.js');
  const { startProxy } = await import('../paypal-proxy/proxy.js');
  const { identity, authorityFile, bundleFile } = await loadCertificates(resolve(options.dir));
  const { port, stop } = await startProxy(url, identity, Number(options.port));
  const variables = {
    HTTPS_PROXY: `http://127.0.0.1:${port}`,
    // Most clients prefer this one, which the machine may have set to another proxy.
    https_proxy: `http://127.0.0.1:${port}`,
    PROXY_ADDRESS: 'http://127.0.0.1',
    PROXY_PORT: String(port),
    NODE_EXTRA_CA_CERTS: authorityFile,
    REQUESTS_CA_BUNDLE: bundleFile,
  };
  report(
    options,
    variables,
    Object.entries(variables).map(([name, value]) => `export ${name}=${forShell(value)}`),
  );
  printError(
    `Answering for PayPal's API from ${url}. Set these for the agent's process alone, and list its other hosts, such as its model's, in NO_PROXY.`,
  );
  await stopped;
  await shutDown(stop);
}
