import { STATEMENT_LIMITS } from '../limits.js';
import {
  UnusableStatement,
  type Problem,
  type StatementRow,
  type StatementSummary,
  type ZoneUse,
} from '../statement.js';
import { remembering, quoted } from '../words.js';
import { DAY_MS } from '../values/dates.js';

/** Why a row cannot be read, as a sentence. */
export type Flaw = string;

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : `${value}`);
const spellDay = remembering((day: number) => new Date(day * DAY_MS).toISOString().slice(0, 11));

/** As `toISOString`, for whole seconds, at a fraction of its cost. */
export function spellInstant(atMs: number): string {
  const seconds = (atMs % DAY_MS) / 1_000;
  const time = `${twoDigits(Math.floor(seconds / 3_600))}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
  return `${spellDay(Math.floor(atMs / DAY_MS))}${time}.000Z`;
}

const SCIENTIFIC = /^\d+([.,]\d+E[-+]?|E[-+])\d+$/i;

export function flawInId(id: string): Flaw | undefined {
  if (id === '') return 'The row has no transaction id. If it is a total or a note, remove it.';
  if (SCIENTIFIC.test(id))
    return `The transaction id ${quoted(id)} is in scientific notation: a spreadsheet has destroyed it. Import the file as PayPal gave it.`;
  return /^[\w-]{1,64}$/.test(id) ? undefined : `${quoted(id)} is not a transaction id.`;
}

export function flawInCurrency(currency: string): Flaw | undefined {
  return /^[A-Z]{3}$/.test(currency) ? undefined : `${quoted(currency)} is not a currency code, such as EUR.`;
}

/** Postgres cannot store a NUL. */
export const storable = (text: string): string => (text.includes('\0') ? text.replaceAll('\0', '') : text);

export const filled = (...texts: string[]): string[] => texts.map(storable).filter((text) => text !== '');

/** Whoever stores a batch does so in one step, which must stay short whatever the rows hold. */
const BATCH = { rows: 1_000, characters: 250_000 };

const charactersOf = ({ name = '', description, relatedId = '', accounts, labels }: StatementRow): number =>
  [...accounts, ...labels, name, description, relatedId].reduce((sum, text) => sum + text.length, 0);

/** All that has been read so far. */
export class Tally {
  /** The member or sheet that is being read. */
  file: string | undefined;
  private readonly batch: StatementRow[] = [];
  private readonly problems: Problem[] = [];
  private readonly zones = new Map<string, ZoneUse>();
  private batchCharacters = 0;
  private rows = 0;
  private problemCount = 0;
  private firstMs = Infinity;
  private lastMs = -Infinity;
  private incomplete: string | null = null;

  get isBatchFull(): boolean {
    return this.batch.length >= BATCH.rows || this.batchCharacters >= BATCH.characters;
  }

  add(row: StatementRow, atMs: number): void {
    this.batch.push(row);
    this.batchCharacters += charactersOf(row);
    this.rows++;
    this.firstMs = Math.min(this.firstMs, atMs);
    this.lastMs = Math.max(this.lastMs, atMs);
  }

  noteZone(name: string, wallMs: number, atMs: number): void {
    const offsetMs = wallMs - atMs;
    const key = `${name} ${offsetMs}`;
    const known = this.zones.get(key) ?? { name, offsetMs, firstMs: atMs, lastMs: atMs };
    known.firstMs = Math.min(known.firstMs, atMs);
    known.lastMs = Math.max(known.lastMs, atMs);
    this.zones.set(key, known);
  }

  takeBatch(): StatementRow[] {
    this.batchCharacters = 0;
    return this.batch.splice(0);
  }

  report(line: number, message: Flaw): void {
    const [first] = this.problems;
    if (++this.problemCount > STATEMENT_LIMITS.problems)
      throw new UnusableStatement(
        `More than the limit of ${STATEMENT_LIMITS.problems} rows cannot be read. The first is on line ${first?.line}: ${first?.message}`,
      );
    if (this.problemCount > STATEMENT_LIMITS.listedProblems) return;
    this.problems.push({ line, message, ...(this.file !== undefined && { file: this.file }) });
  }

  /** The first cause is kept, since later ones tend to follow from it. */
  doubt(cause: string | undefined): void {
    this.incomplete ??= cause ?? null;
  }

  summary(own: Pick<StatementSummary, 'stated' | 'balances' | 'countedSeconds'>): StatementSummary {
    const { rows, problems, problemCount, incomplete } = this;
    const span = rows > 0 ? { first: spellInstant(this.firstMs), last: spellInstant(this.lastMs) } : null;
    return { rows, problems, problemCount, span, zones: [...this.zones.values()], ...own, incomplete };
  }
}
