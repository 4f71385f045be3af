import { useState, type ReactNode } from 'react';
import type { Pages } from '../api/use-pages.js';
import type { Resource } from '../api/use-resource.js';
import { Banner } from './marks.js';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status">
      Loading…
    </div>
  );
}

/** The loading and error states of whatever is read. */
export function Loaded<Data>({
  from: { data, error, reload },
  children,
}: {
  from: Resource<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  return (
    <>
      {error && (
        <Banner
          tone="doubt"
          title={data === undefined ? 'This could not be loaded' : 'This may be out of date'}
          role="alert"
        >
          {error.message}{' '}
          <button type="button" className="link" onClick={reload}>
            Try again
          </button>
        </Banner>
      )}
      {data !== undefined ? children(data) : !error && <Loading />}
    </>
  );
}

export function Paged<Item>({
  from,
  empty,
  children,
}: {
  from: Pages<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}): ReactNode {
  const { newer, older, number } = from;
  const [hadPages, setHadPages] = useState(false);
  const hasPages = from.data ? Boolean(newer ?? older) : hadPages;
  if (hasPages !== hadPages) setHadPages(hasPages);
  return (
    <>
      <Loaded from={from}>{({ items }) => (items.length > 0 ? children(items) : empty)}</Loaded>
      {hasPages && (
        // It stays while a page loads, and its buttons are never disabled outright, so that the keyboard keeps its place.
        <div className="pager">
          <span className="muted">Page {number}</span>
          <button type="button" aria-disabled={!newer} onClick={newer}>
            Newer
          </button>
          <button type="button" aria-disabled={!older} onClick={older}>
            Older
          </button>
        </div>
      )}
    </>
  );
}
