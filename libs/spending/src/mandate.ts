import type { TermsInForce } from '#contracts';

/** What never changes about a mandate or task. */
export interface MandateRecord {
  readonly id: string;
  readonly rootId: string;
  readonly budgetId: string;
  readonly parent: MandateRecord | undefined;
  readonly task: string | undefined;
  /** With all that it inherits. */
  readonly terms: TermsInForce;
  readonly issuer: string | null;
  readonly createdAt: string;
  /** It was asked for by name, which means whichever version is in force. */
  readonly isByName?: boolean;
}

/** Root first. */
export function chainOf(mandate: MandateRecord): MandateRecord[] {
  return mandate.parent ? [...chainOf(mandate.parent), mandate] : [mandate];
}

export const rootOf = (mandate: MandateRecord): MandateRecord =>
  mandate.parent ? rootOf(mandate.parent) : mandate;
