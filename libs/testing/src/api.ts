import { undici } from './lazily.js';

export interface Answer<Body = unknown> {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Parsed if it is JSON, and otherwise the text. */
  readonly body: Body;
  readonly bytes: Buffer;
}

export type Headers = Readonly<Record<string, string>>;

/** Throws if an answer breaks the contract. */
export type AnswerCheck = (method: string, path: string, answer: Answer) => void;

/** A plain HTTP caller. An error status is an answer like any other. */
export class Api {
  constructor(
    readonly url: string,
    readonly key?: string,
    private readonly check?: AnswerCheck,
  ) {}

  withKey(key: string | undefined): Api {
    return new Api(this.url, key, this.check);
  }

  at(url: string): Api {
    return new Api(url, this.key, this.check);
  }

  get<Body>(path: string, headers?: Headers): Promise<Answer<Body>> {
    return this.send('GET', path, undefined, headers);
  }

  post<Body>(path: string, body?: unknown, headers?: Headers): Promise<Answer<Body>> {
    return this.send('POST', path, body, headers);
  }

  /** For steps that only set the scene: the body, or an error unless the status is 2xx. */
  async must<Body>(method: string, path: string, body?: unknown): Promise<Body> {
    const answer = await this.send<Body>(method, path, body);
    if (answer.status >= 300)
      throw new Error(`${method} ${path} answered ${answer.status}: ${answer.bytes.toString()}`);
    return answer.body;
  }

  /** A string or bytes are sent as they are, anything else as JSON. */
  async send<Body>(
    method: string,
    path: string,
    body?: unknown,
    headers: Headers = {},
  ): Promise<Answer<Body>> {
    const response = await undici().request(this.url + path, {
      method,
      headers: {
        ...(this.key === undefined ? {} : { authorization: `Bearer ${this.key}` }),
        ...(body === undefined ? {} : { 'content-type': 'application/json' }),
        ...headers,
      },
      body:
        body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      headersTimeout: 300_000,
    });
    const bytes = Buffer.from(await response.body.arrayBuffer());
    const isJson =
      /^application\/(problem\+)?json(;|$)/.test(String(response.headers['content-type'])) &&
      bytes.length > 0;
    const parsed = (isJson ? JSON.parse(bytes.toString()) : bytes.toString()) as Body;
    const answer = { status: response.statusCode, headers: response.headers, body: parsed, bytes };
    this.check?.(method, path, answer);
    return answer;
  }
}
