// All of the contracts would take 20 MB more in the thread that reads an upload.
import { STATEMENT_BYTES } from '#contracts/endpoints';
import { UnusableStatement } from './statement.js';

const MB = 1024 * 1024;

export const STATEMENT_LIMITS = {
  bytes: STATEMENT_BYTES,
  /** Blank and unreadable ones too, since each costs time. */
  lines: 2_000_000,
  rowCharacters: 65_536,
  members: 1_000,
  /** Filled rows above the header. */
  titleRows: 50,
  /** The shared texts of an upload's workbooks are held in memory. */
  sharedTextBytes: 48 * MB,
  sharedTexts: 2_000_000,
  /** Their styles and their lists of sheets are too. */
  workbookFrameBytes: 16 * MB,
  /** Excel itself keeps about 250. */
  numberFormats: 10_000,
  /** Each name of a zone takes memory outside the heap. */
  zones: 100,
  /** For the thread that reads an upload. */
  reading: { timeMs: 180_000, memoryMiB: 256 },
  listedProblems: 100,
  problems: 100_000,
} as const;

export function tooLarge(cause: string): UnusableStatement {
  return new UnusableStatement(`${cause} Split the period, and import each part.`, true);
}

export function checkSize(bytes: number, subject: string, limit: number = STATEMENT_LIMITS.bytes): void {
  if (bytes > limit) throw tooLarge(`${subject} more than the limit of ${limit / MB} MiB.`);
}

export function checkLines(lines: number): void {
  if (lines > STATEMENT_LIMITS.lines)
    throw tooLarge(`The file has more than the limit of ${STATEMENT_LIMITS.lines} lines.`);
}

export function rowTooLong(line: number): UnusableStatement {
  return new UnusableStatement(
    `The row on line ${line} is longer than ${STATEMENT_LIMITS.rowCharacters} characters, or a quotation mark in it is never closed. Download the file again.`,
  );
}
