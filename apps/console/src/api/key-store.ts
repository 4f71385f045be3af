import { useSyncExternalStore } from 'react';
import type { OidcClient } from '#contracts';
import { queryClient } from './query-client.js';

const NAME = 'outlay.key';
const SESSION_NAME = 'outlay.session';
const listeners = new Set<() => void>();

/** What the identity provider gave. It goes when its tab closes. */
export interface Session {
  readonly client: OidcClient;
  readonly accessToken: string;
  readonly refreshToken?: string;
  readonly idToken?: string;
  readonly renewAtMs: number;
}

export const storedSession = (): Session | null =>
  JSON.parse(sessionStorage.getItem(SESSION_NAME) ?? 'null') as Session | null;

export function storeSession(session: Session): void {
  sessionStorage.setItem(SESSION_NAME, JSON.stringify(session));
  lastIdentity = identityOf();
}

export function storedKey(): string | null {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);
}

const identityOf = (): string | null => (storedSession() ? SESSION_NAME : storedKey());
let lastIdentity = identityOf();

/** What one person read is never shown to the next. */
function announceChange(): void {
  if (identityOf() !== lastIdentity) queryClient.clear();
  lastIdentity = identityOf();
  for (const listener of listeners) listener();
}

/** Null signs out. Unless it is to be remembered, the key goes when its tab closes. */
export function storeKey(key: string | null, remember = false): void {
  sessionStorage.removeItem(SESSION_NAME);
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(NAME);
  if (key !== null) (remember ? localStorage : sessionStorage).setItem(NAME, key);
  announceChange();
}

/** Anything else could not be sent in a header. */
export const isKeyLike = (text: string): boolean => /^[!-~]+$/.test(text);

export function takeKeyFromAddress(): void {
  if (!location.hash.startsWith('#key=')) return;
  const key = new URLSearchParams(location.hash.slice(1)).get('key') ?? '';
  history.replaceState(null, '', `${location.pathname}#/`);
  storeKey(key.trim());
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('storage', announceChange);
  return () => {
    listeners.delete(listener);
    removeEventListener('storage', announceChange);
  };
}

/** Changes with who is signed in, and not when a session is renewed. Null for nobody. */
export function useIdentity(): string | null {
  return useSyncExternalStore(subscribe, identityOf);
}
