import { useSyncExternalStore } from 'react';

/** Pages live after `#`, so that they never collide with the API's paths and references reach no proxy's log. */
export interface Address {
  readonly section: string;
  readonly id: string;
  readonly query: URLSearchParams;
}

export const linkTo = (section: string, id?: string): string =>
  `#/${section}${id ? `/${encodeURIComponent(id)}` : ''}`;

export function goTo(link: string): void {
  location.hash = link;
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function useAddress(): Address {
  const [path = '', query] = useSyncExternalStore(subscribe, () => location.hash).split('?');
  const [, section = '', id = ''] = path.split('/');
  return { section, id: decoded(id), query: new URLSearchParams(query) };
}
