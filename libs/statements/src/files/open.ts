import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline as connect } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { checkSize } from '../limits.js';
import { UnusableStatement } from '../statement.js';
import { delimitedLines, type HeaderScore } from './delimited.js';
import type { Bytes, Table } from './table.js';
import { isWorkbook, sheetsOf } from './workbook.js';
import { blameArchive, membersOf, type Member, type Unpacking } from './zip.js';

async function* gunzipped(path: string): Bytes {
  let size = 0;
  try {
    for await (const chunk of connect(createReadStream(path), createGunzip(), () => undefined) as Bytes) {
      checkSize((size += chunk.length), 'The file unpacks to');
      yield chunk;
    }
  } catch (error) {
    throw blameArchive(error);
  }
}

/** The size in a gzip's trailer cannot be trusted, and unpacking takes far less time than reading rows. */
async function checkGzip(path: string): Promise<void> {
  const chunks = gunzipped(path)[Symbol.asyncIterator]();
  while (!(await chunks.next()).done);
}

/** A workbook is itself a zip, which can only be read from a file. */
async function sheetsOfMember(member: Member, unpacking: Unpacking): Promise<Table[]> {
  const folder = await mkdtemp(join(unpacking.scratchFolder, 'outlay-workbook-'));
  unpacking.cleanUps.push(() => rm(folder, { recursive: true, force: true }));
  const path = join(folder, 'workbook.xlsx');
  await pipeline(member.bytes(), createWriteStream(path));
  const sheets = await sheetsOf(await membersOf(path, unpacking), unpacking);
  return sheets.map((sheet) => ({
    ...sheet,
    name: sheet.name ? `${member.name}, ${sheet.name}` : member.name,
  }));
}

async function tablesInZip(path: string, unpacking: Unpacking, score?: HeaderScore): Promise<Table[]> {
  const members = await membersOf(path, unpacking);
  if (isWorkbook(members)) return sheetsOf(members, unpacking);
  if (
    members.some(({ name }) =>
      /^(content\.xml|xl\/workbook\.bin|word\/document\.xml|Index\/.*\.iwa)$/.test(name),
    )
  )
    throw new UnusableStatement(
      'This is an office document, but not an .xlsx workbook. Save it as .xlsx or CSV.',
    );
  const tables: Table[] = [];
  for (const member of members) {
    if (/\.xls[xm]$/i.test(member.name)) tables.push(...(await sheetsOfMember(member, unpacking)));
    else tables.push({ name: member.name, lines: () => delimitedLines(member.bytes(), score) });
  }
  return tables;
}

async function tablesIn(path: string, unpacking: Unpacking, score?: HeaderScore): Promise<Table[]> {
  checkSize((await stat(path)).size, 'The file holds');
  const magic = (await buffer(createReadStream(path, { end: 3 }))).toString('hex');
  if (magic === '504b0304' || magic === '504b0506') return tablesInZip(path, unpacking, score);
  if (!magic.startsWith('1f8b')) return [{ lines: () => delimitedLines(createReadStream(path), score) }];
  await checkGzip(path);
  return [{ lines: () => delimitedLines(gunzipped(path), score) }];
}

/** Opens a file by its content, whatever its name, for as long as `use` takes. */
export async function withTables<Result>(
  path: string,
  use: (tables: Table[]) => Promise<Result>,
  score?: HeaderScore,
  scratchFolder: string = tmpdir(),
): Promise<Result> {
  const workbooks = { textBytes: 0, texts: 0, frameBytes: 0, characters: 0 };
  const unpacking: Unpacking = { bytes: 0, members: 0, workbooks, scratchFolder, cleanUps: [] };
  try {
    return await use(await tablesIn(path, unpacking, score));
  } finally {
    for (const cleanUp of unpacking.cleanUps.reverse()) await cleanUp();
  }
}
