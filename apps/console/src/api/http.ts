import { CallError, exchange, send, type Call, type Destination, type Query } from '#api';
import { ApiError, hasStatus } from './errors.js';
import { queryClient } from './query-client.js';
import { currentToken, freshToken } from './session.js';

/** `refused` says that the key no longer works. */
export const apiEvents = new EventTarget();

const UNREACHABLE = 'Outlay cannot be reached. Check the connection and try again.';
const LOST = 'No answer came, so this may or may not have been done. It is safe to try again.';

/** An empty field of a form filters nothing. */
export const filledIn = (query: Query = {}): Query =>
  Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));

interface Sending extends Pick<Destination, 'signal' | 'key'> {
  /** What to say if no whole answer comes. */
  readonly ifLost?: string;
}

async function attempt<Reply, Result>(
  call: Call<Reply>,
  { signal, key: given, ifLost = UNREACHABLE }: Sending,
  by: (call: Call<Reply>, destination: Destination) => Promise<Result>,
): Promise<Result> {
  const key =
    given ??
    (await freshToken().catch(() => {
      throw new Error('The identity provider cannot be reached to renew your session. Try again.');
    }));
  // Relative, so that a proxy may put Outlay under a path.
  return by({ ...call, query: filledIn(call.query) }, { url: '.', key, signal }).catch((error: unknown) => {
    if (!(error instanceof CallError) || error.status < 400) throw new ApiError(0, ifLost);
    const { status, facts } = error;
    if (status === 401 && key === currentToken()) apiEvents.dispatchEvent(new Event('refused'));
    const message = status >= 500 ? ifLost : `Outlay answered with status ${status}.`;
    throw new ApiError(status, facts.problem?.detail ?? message, facts.problem?.errors);
  });
}

/** Also for a POST that changes nothing, such as a dry run. */
export function get<Reply>(call: Call<Reply>, sending: Sending = {}): Promise<Reply> {
  return attempt(call, sending, send);
}

export function getIfThere<Reply>(call: Call<Reply>): Promise<Reply | undefined> {
  return get(call).catch((error: unknown) => {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  });
}

/** Whatever the answer, what is on screen is read again. */
export function post<Reply>(call: Call<Reply>, ifLost: string = LOST): Promise<Reply> {
  return attempt(call, { ifLost }, send).finally(() => void queryClient.invalidateQueries());
}

/** A plain link could not carry the key. */
export async function download(call: Call, fileName: string): Promise<void> {
  const file = await attempt(call, {}, (...request) => exchange(...request, (response) => response.blob()));
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
