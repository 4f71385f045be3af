import { useState, type ReactNode } from 'react';
import type { Pages } from '../api/use-pages.js';
import type { Resource } from '../api/use-resource.js';
import { inPlainWords } from '../text/form-words.js';
import { Banner, Quoted } from './marks.js';
import { Pager } from './pager.js';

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
          <Quoted text={inPlainWords(error.message)} />{' '}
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
  isByAge = true,
  children,
}: {
  /** False for a list that is not newest first. */
  isByAge?: boolean;
  from: Pages<Item>;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}): ReactNode {
  const [hadPages, setHadPages] = useState(false);
  const hasPages = from.data ? Boolean(from.previous ?? from.next) : hadPages;
  if (hasPages !== hadPages) setHadPages(hasPages);
  return (
    <>
      <Loaded from={from}>{({ items }) => (items.length > 0 ? children(items) : empty)}</Loaded>
      {/* It stays while a page loads. */}
      {hasPages && <Pager of={from} isByAge={isByAge} />}
    </>
  );
}
