import { API } from '#api';
import type { Registration, Terms } from '#contracts';
import { hasStatus, invalid, orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';

/** What registering these terms would do. */
export function dryRun(terms: Terms): Promise<Registration> {
  return get(API.mandates.register({ query: { dryRun: true }, body: terms })).catch((error: unknown) => {
    throw hasStatus(error, 409) && error.message.startsWith('The name ')
      ? invalid('name', error.message)
      : error;
  });
}

/** The same terms always give the same mandate, so a dry run tells whether a lost request went through. */
export function register(terms: Terms): Promise<Registration> {
  return orReadBack(post(API.mandates.register({ body: terms })), async () => {
    const known = await dryRun(terms);
    return !known.isNew && { ...known, isNew: true };
  });
}
