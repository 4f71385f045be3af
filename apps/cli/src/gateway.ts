import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { CallError, exchange, itemsOf, send, type Call } from '#api';
import type { Page, ProblemBody } from '#contracts';
import { messageOf, UsageError } from './failure.js';
import { readTextFile } from './files.js';
import { printError, type JsonOption } from './terminal.js';

export const DEFAULT_DATA_FOLDER = '.outlay';
export const accessFileIn = (dataFolder: string): string => join(dataFolder, 'access.json');

/** What `outlay up` writes when it is ready. */
export interface Access {
  readonly url: string;
  readonly adminKey: string;
  readonly ledgerKey: string;
  readonly simulatorUrl: string | null;
}

export interface GatewayOptions extends JsonOption {
  readonly url?: string;
  readonly apiKey?: string;
  readonly data?: string;
}

export function withGatewayOptions(command: Command): Command {
  return command
    .option('--url <url>', 'the gateway; OUTLAY_URL by default')
    .option(
      '--api-key <key>',
      'your key; OUTLAY_KEY or OUTLAY_KEY_FILE by default, which other users cannot see',
    )
    .option(
      '--data <dir>',
      `without a URL, the folder of a running "outlay up" (default: ${DEFAULT_DATA_FOLDER})`,
    )
    .option('--json', 'print JSON');
}

export function keyFromEnvironment(): string | undefined {
  const file = process.env.OUTLAY_KEY_FILE;
  return file ? readTextFile(file).trim() : process.env.OUTLAY_KEY || undefined;
}

/** The local admin key comes only with the address that was written beside it. */
export function locateGateway(options: GatewayOptions): { url: string; adminKey?: string } {
  const url = options.url ?? (options.data === undefined ? process.env.OUTLAY_URL : undefined);
  if (url) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw new UsageError('The URL must begin with http:// or https://.');
    return { url: url.replace(/\/+$/, '') };
  }
  const file = accessFileIn(options.data ?? DEFAULT_DATA_FOLDER);
  if (!existsSync(file))
    throw new UsageError(`Set OUTLAY_URL and OUTLAY_KEY, or start "outlay up": there is no ${file}.`);
  return JSON.parse(readFileSync(file, 'utf8')) as Access;
}

export class GatewayError extends Error {
  constructor(readonly problem: ProblemBody) {
    super(problem.detail);
  }
}

const REPEATS = 7;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 15_000;

const mayPass = (error: unknown): error is CallError =>
  error instanceof CallError && !error.facts.isUnsent && [0, 429, 502, 503, 504].includes(error.status);

/** The public API, as the commands use it. */
export class Gateway {
  constructor(
    readonly url: string,
    readonly key: string,
  ) {}

  static from(options: GatewayOptions): Gateway {
    const { url, adminKey } = locateGateway(options);
    const key = options.apiKey ?? keyFromEnvironment() ?? adminKey;
    if (!key) throw new UsageError('Give your key in OUTLAY_KEY or with --api-key.');
    return new Gateway(url, key);
  }

  /** Throws the gateway's problem. A denial is no problem, and is returned. */
  send<Reply>(call: Call<Reply>): Promise<Reply> {
    return send(call, this).catch(this.explain);
  }

  /** For a call that is harmless to send twice. It outlasts a cut connection, or an outage of half a minute. */
  async sendAndRepeat<Reply>(call: Call<Reply>): Promise<{ reply: Reply; isReplayed: boolean }> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await exchange(call, this, async (response) => ({
          reply: (await response.json()) as Reply,
          isReplayed: response.headers.get('idempotent-replayed') === 'true',
        }));
      } catch (error) {
        if (!mayPass(error) || attempt === REPEATS) return this.explain(error);
        if (attempt === 0) printError(`${error.message} Trying again.`);
        await sleep(
          Math.min(Math.max(error.facts.retryAfterMs ?? 0, FIRST_PAUSE_MS * 2 ** attempt), LONGEST_PAUSE_MS),
        );
      }
    }
  }

  /** For a reply's status, headers or bytes. Reading its body may take any time. */
  open(call: Call): Promise<Response> {
    return exchange(call, this, (response) => response).catch(this.explain);
  }

  /** The reply as it came, from a server that is not trusted to keep to the API. */
  text(call: Call): Promise<string> {
    return exchange(call, this, (response) => response.text()).catch(this.explain);
  }

  /** Every page of a list. */
  async list<Item>(list: Call<Page<Item>>): Promise<Item[]> {
    const items: Item[] = [];
    const first = { ...list, query: { limit: 500, ...list.query } };
    for await (const item of itemsOf(first, (call) => this.send(call))) items.push(item);
    return items;
  }

  private readonly explain = (error: unknown): never => {
    if (!(error instanceof CallError) || error.facts.isUnsent) throw error;
    if (error.facts.problem) throw new GatewayError(error.facts.problem);
    if (error.status !== 0) throw new Error(`${error.message} Is it an Outlay gateway?`);
    const reason = (error.cause as Error).cause ?? error.cause;
    throw new Error(`The gateway at ${this.url} did not answer: ${messageOf(reason)}`, { cause: error });
  };
}
