import { QueryClient } from '@tanstack/react-query';

/** Offline, a request fails and says so, rather than waiting unseen. Polling is the retry. */
export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnReconnect: true },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});
