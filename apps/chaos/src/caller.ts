import { until, type Answer, type Api } from '#testing';
import type { Random } from './random.js';

const PATIENCE_MS = 180_000;

/** Calls either gateway, and repeats a request until it is answered, as a well-behaved client does. */
export class Caller {
  constructor(
    private readonly gateways: readonly Api[],
    private readonly random: Random,
  ) {}

  withKey(key: string): Caller {
    return new Caller(
      this.gateways.map((api) => api.withKey(key)),
      this.random,
    );
  }

  /** An answer that breaks the OpenAPI document is retried like a lost one, and reported if it keeps coming. */
  send<Body>(
    method: string,
    path: string,
    body?: object,
    headers?: Record<string, string>,
  ): Promise<Answer<Body>> {
    let turn = this.random.below(this.gateways.length);
    return until(
      async () => {
        const answer = await (this.gateways[turn++ % this.gateways.length] as Api).send<Body>(
          method,
          path,
          body,
          headers,
        );
        if (answer.status >= 500 || answer.status === 429)
          throw new Error(`${method} ${path}: ${answer.bytes.toString()}`);
        return answer;
      },
      { timeoutMs: PATIENCE_MS },
    );
  }

  async body<Body>(method: string, path: string, body?: object): Promise<Body> {
    return (await this.send<Body>(method, path, body)).body;
  }

  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page: { items: Item[]; next: string | null } = await this.body(
        'GET',
        `${path}${path.includes('?') ? '&' : '?'}limit=500&cursor=${cursor}`,
      );
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }
}
