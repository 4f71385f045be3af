import { until, type Answer, type Api } from '#testing';
import type { Span } from './evidence.js';
import type { Random } from './random.js';

const PATIENCE_MS = 420_000;

type Request = [method: string, path: string, body?: object, headers?: Record<string, string>];

/** `span` is of the one attempt that was answered. */
export type TimedAnswer<Body> = Answer<Body> & { readonly span: Span };

interface Traffic {
  readonly inFlight: Set<Promise<unknown>>;
  hold?: Promise<unknown> | undefined;
}

/** Calls either gateway, and repeats a request until it is answered, as a well-behaved client does. */
export class Caller {
  constructor(
    private readonly gateways: readonly Api[],
    private readonly random: Random,
    private readonly traffic: Traffic = { inFlight: new Set() },
  ) {}

  withKey(key: string | undefined): Caller {
    return new Caller(
      this.gateways.map((api) => api.withKey(key)),
      this.random,
      this.traffic,
    );
  }

  /** Does `work` while no caller, whatever its key, has a request in flight. */
  async holdAll(work: () => Promise<void>): Promise<void> {
    const working = Promise.allSettled(this.traffic.inFlight).then(work);
    this.traffic.hold = Promise.allSettled([working]).then(() => (this.traffic.hold = undefined));
    await working;
  }

  /** An answer that breaks the OpenAPI document is retried like a lost one, and reported if it keeps coming. */
  send<Body>(...request: Request): Promise<TimedAnswer<Body>> {
    let turn = this.random.below(this.gateways.length);
    return until(
      async () => {
        const answer = await this.attempt<Body>(turn++, request);
        if (answer.status >= 500 || answer.status === 429)
          throw new Error(`${request[0]} ${request[1]}: ${answer.bytes.toString()}`);
        return answer;
      },
      { timeoutMs: PATIENCE_MS },
    );
  }

  sendOnce<Body>(...request: Request): Promise<TimedAnswer<Body>> {
    return this.attempt(this.random.below(this.gateways.length), request);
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

  private async attempt<Body>(turn: number, request: Request): Promise<TimedAnswer<Body>> {
    const { traffic, gateways } = this;
    while (traffic.hold) await traffic.hold;
    const fromMs = performance.now();
    const sending = (gateways[turn % gateways.length] as Api).send<Body>(...request);
    traffic.inFlight.add(sending);
    const answer = await sending.finally(() => traffic.inFlight.delete(sending));
    return { ...answer, span: { fromMs, toMs: performance.now() } };
  }
}
