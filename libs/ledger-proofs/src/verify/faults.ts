import type { FaultKind, LedgerFault } from '#contracts';

export const MAX_LISTED = 1_000;

/** Where a record stands in the ledger, and in the file that is being read. */
export interface Place {
  readonly index: number;
  readonly line: number;
}

export function faultAt({ index, line }: Place, kind: FaultKind, message: string): LedgerFault {
  return { kind, message, first: index, last: index, line, lastLine: line };
}

export function recordsName(first: number, last: number): string {
  return first === last ? `record ${first}` : `records ${first} to ${last}`;
}

/** Counts every fault but keeps only so many: a file can be wrong on each of a million lines. */
export class FaultList {
  readonly listed: LedgerFault[] = [];
  count = 0;

  add(fault: LedgerFault): void {
    if (this.count++ < MAX_LISTED) this.listed.push(fault);
  }

  addAll(other: FaultList, keep: (fault: LedgerFault) => boolean = () => true): void {
    for (const fault of other.listed.filter(keep)) this.add(fault);
    this.count += other.count - other.listed.length;
  }
}
