import { posix } from 'node:path';
import { checkSize, STATEMENT_LIMITS, tooLarge } from '../limits.js';
import { numberStyles } from './number-styles.js';
import { CellText, sheetLines, type Book } from './sheet.js';
import type { Table } from './table.js';
import { isSet, readXml } from './xml.js';
import { damagedArchive, type Member, type Unpacking } from './zip.js';

const WORKBOOK = 'xl/workbook.xml';

export function isWorkbook(members: readonly Member[]): boolean {
  return members.some(({ name }) => name === WORKBOOK);
}

async function sharedTexts(part: Member | undefined, { workbooks }: Unpacking): Promise<string[]> {
  workbooks.textBytes += part?.size ?? 0;
  checkSize(workbooks.textBytes, "The workbook's texts unpack to", STATEMENT_LIMITS.sharedTextBytes);
  const texts: string[] = [];
  const content = new CellText();
  await readXml(part, {
    open: (element) => content.mark(element, true),
    text: (text) => content.add(text),
    close(element) {
      if (element !== 'si') return content.mark(element, false);
      if (++workbooks.texts > STATEMENT_LIMITS.sharedTexts)
        throw tooLarge(`The workbook has more than the limit of ${STATEMENT_LIMITS.sharedTexts} texts.`);
      texts.push(content.take());
    },
  });
  return texts;
}

function ofFrame(part: Member | undefined, { workbooks }: Unpacking): Member | undefined {
  workbooks.frameBytes += part?.size ?? 0;
  const subject = "The workbook's styles and list of sheets unpack to";
  checkSize(workbooks.frameBytes, subject, STATEMENT_LIMITS.workbookFrameBytes);
  return part;
}

/** Every cell can point at one long shared text, so the size of the XML does not bound that of the rows. */
function characterCounter({ workbooks }: Unpacking): (soFar: number) => void {
  // A sheet that is read twice counts once.
  let counted = 0;
  return (soFar) => {
    if (soFar > counted) checkSize((workbooks.characters += soFar - counted), "The workbook's cells hold");
    counted = Math.max(counted, soFar);
  };
}

/** The workbook's parts, each under the id of its relationship and under its type. */
async function relatedParts(
  parts: ReadonlyMap<string, Member>,
  unpacking: Unpacking,
): Promise<Map<string, Member>> {
  const related = new Map<string, Member>();
  await readXml(ofFrame(parts.get('xl/_rels/workbook.xml.rels'), unpacking), {
    open(element, { Id = '', Type = '', Target = '' }) {
      if (element !== 'Relationship') return;
      const part = parts.get(posix.resolve('/xl', Target).slice(1));
      if (part) related.set(`#${Id}`, part).set(posix.basename(Type), part);
    },
  });
  return related;
}

/** Every sheet, hidden ones too. One that stands alone and is shown has no name. */
export async function sheetsOf(members: readonly Member[], unpacking: Unpacking): Promise<Table[]> {
  const parts = new Map(members.map((member) => [member.name, member]));
  if (!parts.has(WORKBOOK)) throw damagedArchive();
  const related = await relatedParts(parts, unpacking);
  const sheets = new Map<Member, { name: string; hidden: boolean }>();
  let epochMs = Date.UTC(1899, 11, 30);
  await readXml(ofFrame(parts.get(WORKBOOK), unpacking), {
    open(element, attributes) {
      if (element === 'workbookPr' && isSet(attributes.date1904)) epochMs = Date.UTC(1904, 0, 1);
      if (element !== 'sheet') return;
      const part = related.get(`#${Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1]}`);
      if (!part) throw damagedArchive();
      sheets.set(part, { name: attributes.name ?? '', hidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  const book: Book = {
    texts: await sharedTexts(related.get('sharedStrings') ?? parts.get('xl/sharedStrings.xml'), unpacking),
    styles: await numberStyles(
      ofFrame(related.get('styles') ?? parts.get('xl/styles.xml'), unpacking),
      epochMs,
    ),
  };
  return [...sheets].map(([part, { name, hidden }]) => {
    const count = characterCounter(unpacking);
    return {
      ...((sheets.size > 1 || hidden) && { name }),
      ...(hidden && { hidden }),
      lines: () => sheetLines(part, book, count),
    };
  });
}
