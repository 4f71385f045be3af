import type { OidcClient } from '#contracts';
import { storedKey, storedSession, storeKey, storeSession, type Session } from './key-store.js';

/** Loaded on demand, so that those who paste a key do not fetch it. */
const provider = () => import('./oidc.js');

let renewal: Promise<void> | undefined;

/** The library's own messages are general, and the particular one is in the cause. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { error: code, error_description: description } = error as {
    error?: string;
    error_description?: string;
  };
  if (code) return `The identity provider answered ${code}${description ? `: ${description}` : ''}`;
  return error.cause instanceof Error ? error.cause.message : error.message;
}

function explained(error: unknown): never {
  throw new Error(reasonOf(error), { cause: error });
}

export const beginSignIn = async (client: OidcClient): Promise<void> =>
  (await provider()).beginSignIn(client).catch(explained);

export const isAnswerInAddress = (): boolean => /[?&](code|state|error)=/.test(location.search);

export const finishSignIn = async (): Promise<Session> => (await provider()).finishSignIn().catch(explained);

export const currentToken = (): string | null => storedSession()?.accessToken ?? storedKey();

async function renew(session: Session, refreshToken: string): Promise<void> {
  const renewed = await (await provider()).renew(session, refreshToken);
  // Someone who signed out meanwhile stays signed out.
  if (storedSession()?.refreshToken === refreshToken)
    storeSession(renewed ?? { ...session, refreshToken: undefined });
}

/** Requests share one renewal, because a provider may end a session whose refresh token is used twice. */
export async function freshToken(): Promise<string | null> {
  const session = storedSession();
  if (session?.refreshToken && Date.now() >= session.renewAtMs)
    await (renewal ??= renew(session, session.refreshToken).finally(() => (renewal = undefined)));
  return currentToken();
}

/** The tokens are forgotten first, whether or not the provider answers. */
export async function signOut(): Promise<void> {
  const session = storedSession();
  storeKey(null);
  if (session) await (await provider()).endSession(session);
}
