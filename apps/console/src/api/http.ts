import type { ProblemBody } from '#contracts';
import { currentToken, freshToken } from './session.js';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `changed` follows every POST, so that what is on screen is read again; `refused` says that the key no longer works. */
export const apiEvents = new EventTarget();

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Leaves out what is empty. */
export function withQuery(
  path: string,
  query: Readonly<Record<string, string | number | null | undefined>>,
): string {
  const given = Object.entries(query)
    .filter(([, value]) => value)
    .map(([name, value]) => [name, String(value)]);
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

async function send(path: string, init: RequestInit, given?: string): Promise<Response> {
  const key =
    given ??
    (await freshToken().catch(() => {
      throw new ApiError(0, 'The identity provider cannot be reached to renew your session. Try again.');
    }));
  const type = init.body instanceof Blob ? 'application/octet-stream' : 'application/json';
  const headers = {
    ...(key ? { authorization: `Bearer ${key}` } : {}),
    ...(init.body ? { 'content-type': type } : {}),
  };
  // Relative, so that a proxy may put Outlay under a path.
  const response = await fetch(`.${path}`, { ...init, headers, cache: 'no-store' }).catch(() => {
    throw new ApiError(0, 'Outlay cannot be reached. Check the connection and try again.');
  });
  if (response.ok) return response;
  if (response.status === 401 && key === currentToken()) apiEvents.dispatchEvent(new Event('refused'));
  const problem = (await response.json().catch(() => ({}))) as Partial<ProblemBody>;
  throw new ApiError(response.status, problem.detail ?? `Outlay answered with status ${response.status}.`);
}

/** JSON is parsed, and anything else is given as text. */
export async function get<Reply>(
  path: string,
  { signal, key }: { signal?: AbortSignal; key?: string } = {},
): Promise<Reply> {
  const response = await send(path, { signal }, key);
  const isJson = response.headers.get('content-type')?.startsWith('application/json');
  return (await (isJson ? response.json() : response.text())) as Reply;
}

export async function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  try {
    const response = await send(path, {
      method: 'POST',
      body: body instanceof Blob ? body : JSON.stringify(body),
    });
    return (await response.json()) as Reply;
  } finally {
    apiEvents.dispatchEvent(new Event('changed'));
  }
}

/** A plain link could not carry the key. */
export async function download(path: string, fileName: string): Promise<void> {
  const href = URL.createObjectURL(await (await send(path, {})).blob());
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
