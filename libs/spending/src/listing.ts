import type { DirectoryPayee, PayeeVersion } from '#contracts';
import type { Listing } from './context.js';

/** A payee of the directory. */
export interface DirectoryEntry {
  readonly id: string;
  readonly latest: PayeeVersion;
  /** Whether `latest` waits for an answer. */
  readonly isOpen: boolean;
  readonly inForce: PayeeVersion | null;
  readonly suspension: DirectoryPayee['suspension'];
}

/** How a mandate with these groups finds the payee. While a change waits, that is the approved version. */
export function listingOf(entry: DirectoryEntry, groups: readonly string[]): Listing | undefined {
  const { id, latest, inForce, isOpen, suspension } = entry;
  const as = (status: Listing['status'], version: PayeeVersion): Listing | undefined => {
    const { name, rail, account } = version;
    const shared = version.groups.filter((group) => groups.includes(group));
    return shared.length === 0
      ? undefined
      : { id, name, rail, account, version: version.version, status, groups: shared };
  };
  if (suspension) return as('suspended', inForce ?? latest);
  return (inForce ? as('approved', inForce) : undefined) ?? (isOpen ? as('pending', latest) : undefined);
}
