import { API } from '#api';
import { useResource } from '../api/use-resource.js';
import { LOCAL_ZONE } from '../text/format.js';

/**
 * The zone of whole days: the deployment's accounting zone, or else the browser's. It is undefined while that loads, and
 * empty if it could not be read, which leaves the choice to the server.
 */
export function useZone(): string | undefined {
  const { data, error } = useResource(API.reconciliation.setup(), 'never');
  if (data) return data.timeZone ?? LOCAL_ZONE;
  return error ? '' : undefined;
}
