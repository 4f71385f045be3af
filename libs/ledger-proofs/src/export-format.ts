import { z } from 'zod';
import { toMessage } from '#contracts';
import { canonicalJson } from '#signing';
import { FormatError } from './note.js';
import { fromRecord } from './record.js';
import { isHash } from './tree.js';

/** The last line of an export. Only its checkpoints are trusted; the rest helps to say where a fault lies. */
const ExportEnd = z.strictObject({
  checkpoint: z.string(),
  /** Older checkpoints, which narrow the span of a rewritten history. */
  earlier: z.array(z.string()).max(1_000).optional(),
  /** The leaf hash of the last record, to which no other record links. */
  last: z.string().refine(isHash).optional(),
});
export type ExportEnd = z.infer<typeof ExportEnd>;

export function toExportEnd(end: ExportEnd): string {
  return canonicalJson(end);
}

export function fromExportEnd(line: string): ExportEnd | undefined {
  return line.includes('"checkpoint"') ? parseJsonAs(ExportEnd, line) : undefined;
}

export function parseJsonAs<Value>(schema: z.ZodType<Value>, text: string): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Each record of an export as the message that was published. It checks no hash and no signature. */
export async function* readExportMessages(
  lines: AsyncIterable<string | readonly string[]> | Iterable<string>,
): AsyncGenerator<string> {
  let lineNumber = 0;
  let ended = false;
  for await (const batch of lines) {
    for (const line of [batch].flat().map((text) => text.trim())) {
      lineNumber++;
      const record = fromRecord(line);
      if (record) yield toMessage(record);
      else if (fromExportEnd(line)) ended = true;
      else if (line !== '')
        throw new FormatError(`is not a whole ledger export: line ${lineNumber} is no record`);
    }
  }
  if (!ended) throw new FormatError('is cut off: it does not end in a signed checkpoint');
}
