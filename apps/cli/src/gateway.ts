import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Page, ProblemBody } from '#contracts';
import { messageOf, UsageError } from './failure.js';
import { readTextFile } from './files.js';
import type { JsonOption } from './terminal.js';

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

export class GatewayError extends Error {
  constructor(readonly problem: ProblemBody) {
    super(problem.detail);
  }
}

/** The public API, as the commands use it. */
export class Gateway {
  constructor(
    readonly url: string,
    readonly key: string,
  ) {}

  /** The local admin key is only ever sent to the address that was written beside it. */
  static from(options: GatewayOptions): Gateway {
    const url = options.url ?? (options.data === undefined ? process.env.OUTLAY_URL : undefined);
    const key = options.apiKey ?? keyFromEnvironment();
    if (url) {
      if (!/^https?:\/\//.test(url) || !URL.canParse(url))
        throw new UsageError('The URL must begin with http:// or https://.');
      if (!key) throw new UsageError('Give your key in OUTLAY_KEY or with --api-key.');
      return new Gateway(url.replace(/\/+$/, ''), key);
    }
    const file = accessFileIn(options.data ?? DEFAULT_DATA_FOLDER);
    if (!existsSync(file))
      throw new UsageError(`Set OUTLAY_URL and OUTLAY_KEY, or start "outlay up": there is no ${file}.`);
    const access = JSON.parse(readFileSync(file, 'utf8')) as Access;
    return new Gateway(access.url, key ?? access.adminKey);
  }

  /** Throws the gateway's problem. A denial is no problem, and is returned. */
  async fetch(
    path: string,
    init: RequestInit & { headers?: Record<string, string> } = {},
  ): Promise<Response> {
    let response: Response;
    try {
      response = await fetch(this.url + path, {
        ...init,
        redirect: 'error',
        headers: { ...init.headers, authorization: `Bearer ${this.key}` },
      });
    } catch (error) {
      throw new Error(
        `The gateway at ${this.url} did not answer: ${messageOf((error as Error).cause ?? error)}`,
        { cause: error },
      );
    }
    const type = response.headers.get('content-type') ?? '';
    if (type.startsWith('application/problem+json'))
      throw new GatewayError((await response.json()) as ProblemBody);
    if (!response.ok && !type.startsWith('application/json'))
      throw new Error(`${this.url} answered ${response.status}. Is it an Outlay gateway?`);
    return response;
  }

  async get<Result>(path: string): Promise<Result> {
    return (await (await this.fetch(path)).json()) as Result;
  }

  async post<Result>(
    path: string,
    body: unknown = {},
    headers: Record<string, string> = {},
  ): Promise<Result> {
    const init = {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    };
    return (await (await this.fetch(path, init)).json()) as Result;
  }

  /** Every page of a list. */
  async list<Item>(
    path: string,
    filters: Readonly<Record<string, string | undefined>> = {},
  ): Promise<Item[]> {
    const query = new URLSearchParams({ limit: '500' });
    for (const [name, value] of Object.entries(filters)) if (value !== undefined) query.set(name, value);
    const items: Item[] = [];
    for (;;) {
      const page = await this.get<Page<Item>>(`${path}?${query.toString()}`);
      items.push(...page.items);
      if (page.next === null) return items;
      query.set('cursor', page.next);
    }
  }
}
