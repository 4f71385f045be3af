import { gunzipSync, gzipSync } from 'node:zlib';

/** Reading one event unpacks its whole row. Longer rows would be hardly any smaller. Stored numbers depend on `lines`. */
export const ROW_LIMIT = { lines: 64, chars: 48_000 } as const;

/** Far above any event, so that a forged row cannot unpack to fill the memory. */
const MAX_UNPACKED_BYTES = 32 * 2 ** 20;

/** Lines of text as one gzip file. They must hold no line break, and canonical JSON has none. */
export const pack = (lines: readonly string[]): Buffer => gzipSync(lines.join('\n'), { level: 2 });

/** Throws if the bytes are damaged. */
export const unpack = (packed: Buffer): string[] =>
  gunzipSync(packed, { chunkSize: 2 * ROW_LIMIT.chars, maxOutputLength: MAX_UNPACKED_BYTES })
    .toString()
    .split('\n');

/** Cuts items into rows, in their order. A row also ends where `isApart` says so. One item always fits. */
export function intoRows<Item>(
  items: readonly Item[],
  lineOf: (item: Item) => string,
  isApart: (item: Item, previous: Item) => boolean = () => false,
): Item[][] {
  const rows: Item[][] = [];
  let chars = 0;
  for (const item of items) {
    const row = rows.at(-1);
    chars += lineOf(item).length;
    if (
      row &&
      row.length < ROW_LIMIT.lines &&
      chars <= ROW_LIMIT.chars &&
      !isApart(item, row.at(-1) as Item)
    ) {
      row.push(item);
    } else {
      rows.push([item]);
      chars = lineOf(item).length;
    }
  }
  return rows;
}
