import { strToU8, zipSync } from 'fflate';
import { withFile, type Cells } from '../read.fixture.js';
import { withTables } from './open.js';
import type { Line, Table } from './table.js';

export interface SheetXml {
  readonly rows: string;
  readonly state?: string;
}

export interface SharedXml {
  /** The format of style 1, 2 and so on. */
  readonly formats?: readonly string[];
  readonly texts?: string;
  /** Parts to add or to replace. */
  readonly parts?: Readonly<Record<string, string>>;
}

const escaped = (text: string): string => text.replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

export const textCell = (text: string, place = ''): string =>
  `<c${place && ` r="${place}"`} t="inlineStr"><is><t>${escaped(text)}</t></is></c>`;

export const rowsOf = (rows: Cells, attributes = ''): string =>
  rows.map((row) => `<row ${attributes}>${row.map((text) => textCell(text)).join('')}</row>`).join('');

/** A workbook from its XML, for what no library writes. */
export function workbookOf(sheets: readonly SheetXml[], shared: SharedXml = {}): Buffer {
  const { formats = [], texts = '', parts } = shared;
  const each = <Item>(items: readonly Item[], write: (item: Item, number: number) => string): string =>
    items.map((item, index) => write(item, index + 1)).join('');
  const all: Record<string, string> = {
    'xl/workbook.xml': `<workbook><sheets>${each(sheets, ({ state = 'visible' }, n) => `<sheet name="Sheet${n}" state="${state}" r:id="r${n}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each(sheets, (_, n) => `<Relationship Id="r${n}" Target="worksheets/sheet${n}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${each(formats, (code, n) => `<numFmt numFmtId="${200 + n}" formatCode="${escaped(code)}"/>`)}</numFmts><cellXfs><xf/>${each(formats, (_, n) => `<xf numFmtId="${200 + n}"/>`)}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst>${texts}</sst>`,
    ...Object.fromEntries(
      sheets.map(({ rows }, index) => [
        `xl/worksheets/sheet${index + 1}.xml`,
        `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
      ]),
    ),
    ...parts,
  };
  const files = Object.entries(all).map(([name, xml]) => [name, strToU8(xml)] as const);
  return Buffer.from(zipSync(Object.fromEntries(files), { level: 1 }));
}

export function tablesOf(file: Uint8Array): Promise<(Omit<Table, 'lines'> & { lines: Line[] })[]> {
  return withFile(file, (path) =>
    withTables(path, async (tables) => {
      const all = [];
      for (const table of tables) {
        const lines: Line[] = [];
        for await (const batch of table.lines()) lines.push(...batch);
        all.push({ ...table, lines });
      }
      return all;
    }),
  );
}
