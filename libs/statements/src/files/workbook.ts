import { posix } from 'node:path';
import { checkSize, STATEMENT_LIMITS } from '../limits.js';
import { numberStyles } from './number-styles.js';
import { CellText, sheetLines, type Book } from './sheet.js';
import type { Table } from './table.js';
import { isSet, readXml } from './xml.js';
import { damagedArchive, type Member } from './zip.js';

const WORKBOOK = 'xl/workbook.xml';

export function isWorkbook(members: readonly Member[]): boolean {
  return members.some(({ name }) => name === WORKBOOK);
}

async function sharedTexts(part: Member | undefined): Promise<string[]> {
  checkSize(part?.size ?? 0, "The workbook's texts unpack to", STATEMENT_LIMITS.sharedTextBytes);
  const texts: string[] = [];
  const content = new CellText();
  await readXml(part, {
    open: (element) => content.mark(element, true),
    text: (text) => content.add(text),
    close: (element) => (element === 'si' ? void texts.push(content.take()) : content.mark(element, false)),
  });
  return texts;
}

/** The workbook's parts, each under the id of its relationship and under its type. */
async function relatedParts(parts: ReadonlyMap<string, Member>): Promise<Map<string, Member>> {
  const related = new Map<string, Member>();
  await readXml(parts.get('xl/_rels/workbook.xml.rels'), {
    open(_, { Id = '', Type = '', Target = '' }) {
      const part = parts.get(posix.resolve('/xl', Target).slice(1));
      if (part) related.set(`#${Id}`, part).set(posix.basename(Type), part);
    },
  });
  return related;
}

/** Every sheet, hidden ones too. One that stands alone and is shown has no name. */
export async function sheetsOf(members: readonly Member[]): Promise<Table[]> {
  const parts = new Map(members.map((member) => [member.name, member]));
  if (!parts.has(WORKBOOK)) throw damagedArchive();
  const related = await relatedParts(parts);
  const sheets = new Map<Member, { name: string; hidden: boolean }>();
  let epochMs = Date.UTC(1899, 11, 30);
  await readXml(parts.get(WORKBOOK), {
    open(element, attributes) {
      if (element === 'workbookPr' && isSet(attributes.date1904)) epochMs = Date.UTC(1904, 0, 1);
      if (element !== 'sheet') return;
      const part = related.get(`#${Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1]}`);
      if (!part) throw damagedArchive();
      sheets.set(part, { name: attributes.name ?? '', hidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  const book: Book = {
    texts: await sharedTexts(related.get('sharedStrings') ?? parts.get('xl/sharedStrings.xml')),
    styles: await numberStyles(related.get('styles') ?? parts.get('xl/styles.xml'), epochMs),
  };
  return [...sheets].map(([part, { name, hidden }]) => ({
    ...((sheets.size > 1 || hidden) && { name }),
    ...(hidden && { hidden }),
    lines: () => sheetLines(part, book),
  }));
}
