/**
 * Batches are numbered without gaps: a number is used until PayPal accepts a batch under it, and only then the next one.
 * PayPal takes each id once. So a database that went back in time, or a copy of it, meets a number that is taken before it can pay.
 */
export interface BatchNumber {
  readonly prefix: string;
  readonly next: number;
}

const STEM = 'outlay-';

export const batchPrefixOf = (hex: string): string => STEM + hex.slice(0, 16);

export const batchIdOf = ({ prefix, next }: BatchNumber): string => `${prefix}-${next}`;

/** Undefined for a batch id of an earlier release, or of another program. */
export function batchNumberOf(batchId: string): BatchNumber | undefined {
  const dash = batchId.lastIndexOf('-');
  return batchId.startsWith(STEM)
    ? { prefix: batchId.slice(0, dash), next: Number(batchId.slice(dash + 1)) }
    : undefined;
}
