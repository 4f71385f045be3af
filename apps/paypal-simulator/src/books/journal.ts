import { appendFileSync, closeSync, createReadStream, existsSync, openSync, truncateSync } from 'node:fs';
import type { Tables } from './records.js';

type TableName = keyof Tables;
type Change = [TableName, Tables[TableName]];
const NEWLINE = 0x0a;

/**
 * Tables in memory over an append-only file. A commit is one line, handed to the system before anyone hears of it,
 * so a killed process loses nothing that it answered. It is not flushed to the disk: a power cut may.
 */
export class Journal {
  private readonly tables = new Map<TableName, Map<string, unknown>>();
  private uncommitted: Change[] = [];
  private descriptor: number | undefined;

  static async open(file: string | undefined): Promise<Journal> {
    const journal = new Journal();
    if (file === undefined) return journal;
    // A line without its newline was cut off by a kill, and was never answered.
    if (existsSync(file)) truncateSync(file, await journal.load(file));
    journal.descriptor = openSync(file, 'a', 0o600);
    return journal;
  }

  table<Name extends TableName>(name: Name): ReadonlyMap<string, Tables[Name]> {
    return this.writable(name) as Map<string, Tables[Name]>;
  }

  put<Name extends TableName>(name: Name, record: Tables[Name]): Tables[Name] {
    this.writable(name).set(record.id, record);
    if (this.descriptor !== undefined) this.uncommitted.push([name, record]);
    return record;
  }

  commit(): void {
    if (this.descriptor === undefined || this.uncommitted.length === 0) return;
    appendFileSync(this.descriptor, `${JSON.stringify(this.uncommitted)}\n`);
    this.uncommitted = [];
  }

  close(): void {
    this.commit();
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private writable(name: TableName): Map<string, unknown> {
    let table = this.tables.get(name);
    if (!table) this.tables.set(name, (table = new Map<string, unknown>()));
    return table;
  }

  /** Returns the number of bytes in whole lines. */
  private async load(file: string): Promise<number> {
    let wholeBytes = 0;
    let line = 0;
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) {
      rest = Buffer.concat([rest, chunk as Buffer]);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        line += 1;
        try {
          for (const [name, record] of JSON.parse(rest.toString('utf8', 0, end)) as Change[])
            this.put(name, record);
        } catch (cause) {
          throw new Error(`Line ${line} of ${file} is damaged. Delete the file to start empty books.`, {
            cause,
          });
        }
        wholeBytes += end + 1;
        rest = rest.subarray(end + 1);
      }
    }
    return wholeBytes;
  }
}
