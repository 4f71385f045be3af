import { Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { batchesOf, type Row, type Sheet, type Value } from './sheet.js';

const DAY_MS = 86_400_000;
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
/** A fixed date, so that one report always gives the same bytes. */
const ENTRY = { mtime: new Date(1980, 0, 1), forceDosTimestamp: true };
const COLUMN_CHARS = { least: 12, most: 70 };
/** Excel's limit. A finding's notes together can be longer. */
const CELL_CHARS = 32_767;
/** A workbook counts days from 30 December 1899. */
const DAYS_BEFORE_1970 = 25_569;

/** Places in `cellXfs`. */
const STYLE = { text: 0, header: 1, count: 2, money: 3, time: 4, wholeMoney: 5, day: 6 };
const format = (number: number, font = 0): string =>
  `<xf numFmtId="${number}" fontId="${font}" fillId="0" borderId="0" applyNumberFormat="1" applyFont="1"/>`;
const FACE = '<sz val="11"/><name val="Calibri"/>';
const STYLES = `<styleSheet ${MAIN}>
<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd hh:mm:ss"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd"/></numFmts>
<fonts><font>${FACE}</font><font><b/>${FACE}</font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders>
<cellStyleXfs>${format(0)}</cellStyleXfs>
<cellXfs>${format(0)}${format(0, 1)}${format(1)}${format(4)}${format(164)}${format(3)}${format(165)}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

function escaped(text: string): string {
  return (
    text
      // XML cannot hold these, and one would make the whole workbook unreadable.
      .replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, ' ')
      // A spreadsheet reads _x0041_ as A.
      .replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_')
      .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  );
}

const fitted = (text: string): string =>
  text.length > CELL_CHARS ? `${text.slice(0, CELL_CHARS - 1)}…` : text;

function cellOf(value: Value, place: string, isHeader: boolean): string {
  if (value === undefined || value === '') return '';
  if (typeof value === 'string')
    return `<c r="${place}" s="${isHeader ? STYLE.header : STYLE.text}" t="inlineStr"><is><t xml:space="preserve">${escaped(fitted(value))}</t></is></c>`;
  if ('number' in value) return `<c r="${place}" s="${STYLE[value.style]}"><v>${value.number}</v></c>`;
  const wallClockMs = value.time.toMillis() + value.time.offset * 60_000;
  const days = wallClockMs / DAY_MS + DAYS_BEFORE_1970;
  const [style, serial] = value.isDay ? [STYLE.day, Math.floor(days)] : [STYLE.time, days];
  return `<c r="${place}" s="${style}"><v>${serial}</v></c>`;
}

const lettersOf = (column: number): string =>
  (column < 26 ? '' : lettersOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

function rowOf(row: Row, line: number): string {
  const cells = row.map((value, column) => cellOf(value, `${lettersOf(column)}${line}`, line === 1));
  return `<row r="${line}">${cells.join('')}</row>`;
}

function openingOf(firstRows: readonly Row[]): string {
  const charsOf = (value: Value): number => (typeof value === 'object' ? 19 : (value?.length ?? 0)) + 2;
  const columns = (firstRows[0] ?? []).map((_header, column) => {
    const widest = Math.max(COLUMN_CHARS.least, ...firstRows.map((row) => charsOf(row[column])));
    return `<col min="${column + 1}" max="${column + 1}" width="${Math.min(COLUMN_CHARS.most, widest)}" customWidth="1"/>`;
  });
  const frozenHeader = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  return `${PROLOG}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">${frozenHeader}</sheetView></sheetViews><cols>${columns.join('')}</cols><sheetData>`;
}

async function* worksheetOf(sheet: Sheet): AsyncGenerator<string> {
  let line = 0;
  for await (const rows of batchesOf(sheet)) {
    if (line === 0) yield openingOf(rows);
    yield rows.map((row) => rowOf(row, ++line)).join('');
  }
  yield '</sheetData></worksheet>';
}

type Part = readonly [kind: string, path: string];

function relationsTo(parts: readonly Part[]): string {
  const relations = parts.map(
    ([kind, path], index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${kind}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${relations.join('')}</Relationships>`;
}

function typesOf(parts: readonly Part[]): string {
  const types = parts.map(
    ([kind, path]) =>
      `<Override PartName="/xl/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`,
  );
  return `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${types.join('')}</Types>`;
}

/** Rows are packed as they are made. A workbook built as objects takes gigabytes for a busy month. */
export function toXlsx(sheets: readonly Sheet[]): Readable {
  const pathOf = (index: number): string => `worksheets/sheet${index + 1}.xml`;
  const parts: Part[] = [
    ...sheets.map((_sheet, index): Part => ['worksheet', pathOf(index)]),
    ['styles', 'styles.xml'],
  ];
  const tabs = sheets.map(
    ({ name }, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  const frame = {
    '[Content_Types].xml': typesOf([['sheet.main', 'workbook.xml'], ...parts]),
    '_rels/.rels': relationsTo([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationsTo(parts),
    'xl/styles.xml': STYLES,
  };
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const add = (name: string, text: Iterable<string> | AsyncIterable<string>): void => {
    const input = Readable.from(text, { objectMode: false }).on('error', (error) => output.destroy(error));
    zip.addReadStream(input, name, ENTRY);
  };
  for (const [name, xml] of Object.entries(frame)) add(name, [PROLOG + xml]);
  sheets.forEach((sheet, index) => add(`xl/${pathOf(index)}`, worksheetOf(sheet)));
  zip.end();
  return output;
}
