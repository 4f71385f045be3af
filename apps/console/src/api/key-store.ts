import { useSyncExternalStore } from 'react';
import type { OidcClient } from '#contracts';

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
}

export function storedKey(): string | null {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);
}

/** Null signs out. Unless it is to be remembered, the key goes when its tab closes. */
export function storeKey(key: string | null, remember = false): void {
  sessionStorage.removeItem(SESSION_NAME);
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(NAME);
  if (key !== null) (remember ? localStorage : sessionStorage).setItem(NAME, key);
  for (const listener of listeners) listener();
}

export function takeKeyFromAddress(): void {
  if (!location.hash.startsWith('#key=')) return;
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  history.replaceState(null, '', `${location.pathname}#/`);
  storeKey(key || null);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    removeEventListener('storage', listener);
  };
}

/** Changes with who is signed in, and not when a session is renewed. Null for nobody. */
export function useIdentity(): string | null {
  return useSyncExternalStore(subscribe, () => (storedSession() ? SESSION_NAME : storedKey()));
}
