import { useSyncExternalStore } from 'react';

const NAME = 'outlay.key';
const listeners = new Set<() => void>();

export function storedKey(): string | null {
  return sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);
}

/** Null signs out. Unless it is to be remembered, the key goes when its tab closes. */
export function storeKey(key: string | null, remember = false): void {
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

export function useStoredKey(): string | null {
  return useSyncExternalStore(subscribe, storedKey);
}
