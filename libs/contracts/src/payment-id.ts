/** When a payment was decided, in epoch milliseconds. */
export const timeOfId = (id: string): number => parseInt(id.slice(-26, -16), 36);

/** Releases 1 and 2 have a hexadecimal digit where the deployment's mark now begins with a later letter. */
export const isOfEarlierRelease = (paymentId: string): boolean => !/[G-Z].{12}$/.test(paymentId);
