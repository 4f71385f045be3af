import { posix } from 'node:path';
import { checkSize, STATEMENT_LIMITS } from '../limits.js';
import { CellText, sheetLines, type Book } from './sheet.js';
import type { Table } from './table.js';
import { readXml } from './xml.js';
import { damagedArchive, type Member } from './zip.js';

const WORKBOOK = 'xl/workbook.xml';
const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;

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

async function dateStyles(part: Member | undefined): Promise<boolean[]> {
  const isDateFormat = new Map<string, boolean>();
  const styles: boolean[] = [];
  let isInCellStyles = false;
  await readXml(part, {
    open(element, { numFmtId = '', formatCode = '' }) {
      if (element === 'cellXfs') isInCellStyles = true;
      if (element === 'numFmt' && !isDateFormat.has(numFmtId))
        isDateFormat.set(
          numFmtId,
          /[dmyhs]/i.test(formatCode.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, '')),
        );
      if (element === 'xf' && isInCellStyles)
        styles.push(isDateFormat.get(numFmtId) ?? BUILT_IN_DATE_FORMAT.test(numFmtId));
    },
    close(element) {
      if (element === 'cellXfs') isInCellStyles = false;
    },
  });
  return styles;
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

/** Every sheet, hidden ones too. They are named only where there are several. */
export async function sheetsOf(members: readonly Member[]): Promise<Table[]> {
  const parts = new Map(members.map((member) => [member.name, member]));
  if (!parts.has(WORKBOOK)) throw damagedArchive();
  const related = await relatedParts(parts);
  const sheets = new Map<Member, string>();
  let epochMs = Date.UTC(1899, 11, 30);
  await readXml(parts.get(WORKBOOK), {
    open(element, attributes) {
      if (element === 'workbookPr' && /^(1|true)$/.test(attributes.date1904 ?? ''))
        epochMs = Date.UTC(1904, 0, 1);
      if (element !== 'sheet') return;
      const part = related.get(`#${Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1]}`);
      if (!part) throw damagedArchive();
      sheets.set(part, attributes.name ?? '');
    },
  });
  const book: Book = {
    epochMs,
    texts: await sharedTexts(related.get('sharedStrings') ?? parts.get('xl/sharedStrings.xml')),
    isDateStyle: await dateStyles(related.get('styles') ?? parts.get('xl/styles.xml')),
  };
  return [...sheets].map(([part, name]) => ({
    ...(sheets.size > 1 && { name }),
    lines: () => sheetLines(part, book),
  }));
}
