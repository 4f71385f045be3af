import { QueryClient } from '@tanstack/react-query';
import { hasStatus } from './errors.js';

/** Offline, a request fails and says so, rather than waiting unseen. Polling is the retry, except past a rate limit, which a queue of refunds can reach. */
export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (failures, error) => hasStatus(error, 429) && failures < 3,
      refetchOnReconnect: true,
    },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});
