import { useLocation, useSearchParams } from 'react-router';
import { withQuery, type Query } from '#api';
import { filledIn } from '../api/http.js';

/** Pages live after `#`, so that they never collide with the API's paths and references reach no proxy's log. */
export const linkTo = (section: string, id?: string): string =>
  `/${section}${id ? `/${encodeURIComponent(id)}` : ''}`;

/** The address of a section's list under these filters. */
export const listOf = (section: string, filters: Query): string =>
  withQuery(linkTo(section), filledIn(filters));

/** Filters live in the address, so that a view can be shared and Back returns to it. A default is left out. */
export function useFilters<Filters extends Record<string, string>>(
  defaults: Filters,
): [Filters, (filters: Filters) => void] {
  const [query, setQuery] = useSearchParams();
  const location = useLocation();
  const filters = Object.entries(defaults).map(([name, value]) => [name, query.get(name) ?? value]);
  const change = (changed: Filters): void => {
    const next = new URLSearchParams(query);
    for (const [name, value] of Object.entries(changed))
      if (value === defaults[name]) next.delete(name);
      else next.set(name, value);
    setQuery(next, { replace: true, state: location.state as unknown });
  };
  return [Object.fromEntries(filters) as Filters, change];
}
