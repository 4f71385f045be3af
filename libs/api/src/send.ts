import type { Page, ProblemBody } from '#contracts';
import { pathOf, type Call } from './calls.js';

export interface Destination {
  /** Where the gateway is. In a browser it may be relative. */
  readonly url: string;
  readonly key?: string | null;
  /** Besides the route's own time and any `wait`. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Longer than the gateway waits for a service, so that its account of an outage arrives. */
const USUAL_TIMEOUT_MS = 90_000;

export class CallError extends Error {
  constructor(
    message: string,
    /** 0 if no whole answer came. */
    readonly status: number,
    readonly facts: { problem?: ProblemBody; retryAfterMs?: number; isUnsent?: boolean } = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

function requestFor(call: Call, { url, key }: Destination): Request {
  const { method, body } = call;
  const isFile = body instanceof Blob;
  const init = {
    method,
    // No redirect is followed. Unless it is an error, Node keeps a copy of the body, and a file can be large.
    redirect: isFile ? 'error' : 'manual',
    cache: 'no-store',
    headers: {
      ...call.headers,
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body && { 'content-type': isFile ? 'application/octet-stream' : 'application/json' }),
    },
    body: isFile ? body : JSON.stringify(body),
  } as const;
  try {
    return new Request(url.replace(/\/+$/, '') + pathOf(call), init);
  } catch {
    // The cause is dropped, because it would quote the key.
    throw new CallError('The request could not be made. Check the URL and the key.', 0, { isUnsent: true });
  }
}

const hasType = ({ headers }: Response, type: string): boolean =>
  headers.get('content-type')?.split(';')[0]?.trim() === type;

/** A denial and an MCP error come with an error's status, and are replies all the same. */
async function isReply(response: Response): Promise<boolean> {
  if (response.ok || !hasType(response, 'application/json')) return response.ok;
  const body = Object(await response.clone().json()) as object;
  return 'verdict' in body || 'jsonrpc' in body;
}

async function refusalIn(response: Response, url: string): Promise<CallError> {
  const { status, headers } = response;
  const text = await response.text();
  const problem = hasType(response, 'application/problem+json')
    ? (JSON.parse(text) as ProblemBody)
    : undefined;
  const retryAfterMs = 1_000 * (Number(headers.get('retry-after')) || 0);
  return new CallError(problem?.detail ?? `${url} answered ${status}.`, status, { problem, retryAfterMs });
}

/** Makes one attempt, and gives the reply to `read`. The time limit ends when `read` does. Every failure is a `CallError`. */
export async function exchange<Result>(
  call: Call,
  destination: Destination,
  read: (response: Response) => Result | Promise<Result>,
): Promise<Result> {
  const { url, signal, timeoutMs = USUAL_TIMEOUT_MS } = destination;
  const request = requestFor(call, destination);
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError')),
    timeoutMs + (call.timeoutMs ?? 0) + 1_000 * Number(call.query?.wait ?? 0),
  );
  try {
    const response = await fetch(request, {
      signal: signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal,
    });
    if (!(await isReply(response))) throw await refusalIn(response, url);
    return await read(response);
  } catch (cause) {
    throw cause instanceof CallError ? cause : new CallError(`${url} did not answer.`, 0, {}, { cause });
  } finally {
    clearTimeout(timer);
  }
}

/** Makes one attempt. A page from something that is no gateway does not pass for the reply. */
export function send<Reply>(call: Call<Reply>, destination: Destination): Promise<Reply> {
  return exchange(call, destination, async (response) => {
    if (!call.isText && !hasType(response, 'application/json'))
      throw await refusalIn(response, destination.url);
    return (await (call.isText ? response.text() : response.json())) as Reply;
  });
}

/** Every item of a list. A page is asked for only when its items are wanted. */
export async function* itemsOf<Item>(
  list: Call<Page<Item>>,
  read: (call: Call<Page<Item>>) => Promise<Page<Item>>,
): AsyncGenerator<Item> {
  for (let call = list; ;) {
    const { items, next } = await read(call);
    yield* items;
    if (next === null) return;
    call = { ...list, query: { ...list.query, cursor: next } };
  }
}
