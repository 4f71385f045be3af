/** Begins the `transmissionHash` of an event that was never delivered, and was taken from PayPal's list, unsigned. */
export const FROM_EVENT_LIST = 'event-list:';

/** What the table `webhooks` keeps of a hash: its first 16 bytes, or nothing if it is of no delivery. */
export const shortHash = (hash: string): string | null =>
  hash.startsWith(FROM_EVENT_LIST) ? null : hash.slice(0, 32);
