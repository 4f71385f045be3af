import type { ProblemBody } from '#contracts';
import { ApiError, hasStatus } from './errors.js';
import { queryClient } from './query-client.js';
import { currentToken, freshToken } from './session.js';

export type Query = Readonly<Record<string, string | number | null | undefined>>;

/** `refused` says that the key no longer works. */
export const apiEvents = new EventTarget();

const UNREACHABLE = 'Outlay cannot be reached. Check the connection and try again.';
const LOST = 'No answer came, so this may or may not have been done. It is safe to try again.';

/** The gateway gives these up to ten minutes. */
const SLOW_PATH = /^\/v1\/(reconciliation|statements|backtests|expected-payments|ledger)/;
const timeoutMsOf = (path: string): number => (SLOW_PATH.test(path) ? 11 * 60_000 : 60_000);

/** Leaves out what is empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query)
    .filter(([, value]) => value)
    .map(([name, value]) => [name, String(value)]);
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

interface Sending {
  readonly body?: object;
  readonly signal?: AbortSignal;
  readonly key?: string;
  /** What to say if no whole answer comes. */
  readonly ifLost?: string;
}

async function send<Reply>(
  path: string,
  { body, signal, key: given, ifLost = UNREACHABLE }: Sending,
  read: (response: Response) => Promise<unknown>,
): Promise<Reply> {
  const key =
    given ??
    (await freshToken().catch(() => {
      throw new Error('The identity provider cannot be reached to renew your session. Try again.');
    }));
  const lost = (): never => {
    throw new ApiError(0, ifLost);
  };
  // Relative, so that a proxy may put Outlay under a path.
  const response = await fetch(`.${path}`, {
    method: body ? 'POST' : 'GET',
    body: body instanceof Blob ? body : JSON.stringify(body),
    headers: {
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body && { 'content-type': body instanceof Blob ? 'application/octet-stream' : 'application/json' }),
    },
    signal: AbortSignal.any([AbortSignal.timeout(timeoutMsOf(path)), ...(signal ? [signal] : [])]),
    cache: 'no-store',
  }).catch(lost);
  if (response.ok) return (await read(response).catch(lost)) as Reply;
  const { status } = response;
  if (status === 401 && key === currentToken()) apiEvents.dispatchEvent(new Event('refused'));
  const { detail, errors } = (await response.json().catch(() => ({}))) as Partial<ProblemBody>;
  throw new ApiError(
    status,
    detail ?? (status >= 500 ? ifLost : `Outlay answered with status ${status}.`),
    errors,
  );
}

const parse = (response: Response): Promise<unknown> =>
  response.headers.get('content-type')?.startsWith('application/json') ? response.json() : response.text();

/** JSON is parsed, and anything else is given as text. With a body it is a POST that changes nothing, such as a dry run. */
export function get<Reply>(path: string, sending: Sending = {}): Promise<Reply> {
  return send(path, sending, parse);
}

export function getIfThere<Reply>(path: string): Promise<Reply | undefined> {
  return get<Reply>(path).catch((error: unknown) => {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  });
}

/** Whatever the answer, what is on screen is read again. */
export function post<Reply>(path: string, body: object = {}, ifLost: string = LOST): Promise<Reply> {
  return send<Reply>(path, { body, ifLost }, (response) => response.json()).finally(
    () => void queryClient.invalidateQueries(),
  );
}

/** A plain link could not carry the key. */
export async function download(path: string, fileName: string): Promise<void> {
  const href = URL.createObjectURL(await send<Blob>(path, {}, (response) => response.blob()));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
