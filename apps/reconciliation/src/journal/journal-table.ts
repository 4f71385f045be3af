import { DateTime, IANAZone } from 'luxon';
import { JournalRow, KINDS_TO_ACCEPT, RECONCILIATION_LIMITS } from '#contracts';
import { centsRoundedUp, formatAmount } from '#money';
import { money, type Row, type Value } from '#sheets';
import { categoryOf, peopleOf } from '../reports/sheets.js';
import type { StoredMovement } from './journal-queries.js';

const OWN_COLUMNS = Object.keys(JournalRow.shape);
const MORE_METADATA = 'moreMetadata';

function accountingOf(movement: StoredMovement): JournalRow['accountedFor'] {
  const { finding, payment, isDifferenceExplained, gross, kind } = movement;
  if (finding?.accountedFor) return finding.accountedFor.how;
  if (finding)
    return finding.status === 'explained' && !KINDS_TO_ACCEPT.includes(finding.kind)
      ? 'explained'
      : 'unaccounted';
  if (!gross.startsWith('-') || !['payment', 'unknown', 'withdrawal'].includes(kind)) return 'not_needed';
  if (payment === null || isDifferenceExplained === false) return 'unaccounted';
  return isDifferenceExplained ? 'explained' : 'decision';
}

/** The journal's columns, and each movement in them. */
export class JournalTable {
  readonly columns: readonly string[];
  private readonly keys: readonly string[];
  private readonly zone: IANAZone;

  /** Agents choose the keys, so those past the limit share one column, as JSON. */
  constructor(metadataKeys: readonly string[], timeZone: string) {
    this.keys = metadataKeys.slice(0, RECONCILIATION_LIMITS.metadataColumns).sort();
    const more = metadataKeys.length > this.keys.length ? [MORE_METADATA] : [];
    this.columns = [...OWN_COLUMNS, ...this.keys.map((key) => `metadata.${key}`), ...more];
    this.zone = IANAZone.create(timeZone);
  }

  rowOf(movement: StoredMovement): Row {
    const time = DateTime.fromMillis(movement.at, { zone: this.zone });
    const { currency, finding, metadata } = movement;
    const [gross, fee] = [centsRoundedUp(movement.gross), centsRoundedUp(movement.fee ?? '0')];
    const amount = (cents: bigint): Value => money(formatAmount(cents, currency), currency);
    const accounted = finding?.accountedFor ?? undefined;
    const cells: Record<string, unknown> = {
      date: { time, isDay: true },
      gross: amount(gross),
      fee: movement.fee === null ? undefined : amount(fee),
      net: amount(gross + fee),
      accountedFor: accountingOf(movement),
      accountedBy: accounted && peopleOf(accounted),
      category: accounted && categoryOf(accounted),
      time: { time },
    };
    const own = OWN_COLUMNS.map(
      (name) => (name in cells ? cells[name] : movement[name as keyof StoredMovement]) ?? undefined,
    );
    return [...(own as Value[]), ...this.metadataCells(metadata)];
  }

  /** A row as `JournalRow` has it. */
  toJson(row: Row): string {
    const plain = (value: Value): string | null => {
      if (typeof value !== 'object') return value ?? null;
      if ('number' in value) return value.number;
      return value.isDay ? value.time.toISODate() : value.time.toISO();
    };
    return JSON.stringify(Object.fromEntries(this.columns.map((name, index) => [name, plain(row[index])])));
  }

  private metadataCells(metadata: StoredMovement['metadata']): Value[] {
    const rest = new Map(Object.entries(metadata ?? {}));
    const cells = this.keys.map((key) => rest.get(key));
    for (const key of this.keys) rest.delete(key);
    if (!this.columns.includes(MORE_METADATA)) return cells;
    return [...cells, rest.size === 0 ? undefined : JSON.stringify(Object.fromEntries(rest))];
  }
}
