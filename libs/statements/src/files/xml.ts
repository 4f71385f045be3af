import { SaxesParser } from 'saxes';
import { decodeStream } from '#text';
import { STATEMENT_LIMITS } from '../limits.js';
import { blameArchive, damagedArchive, type Member } from './zip.js';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefix, which differs between writers. */
export interface XmlListener {
  open(element: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(element: string): void;
}

const MAX_DEPTH = 64;
const MAX_RUN_CHARACTERS = 16 * STATEMENT_LIMITS.rowCharacters;

export const isSet = (flag: string | undefined): boolean => flag === '1' || flag === 'true';

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** Feeds a part of a workbook to the listener, and gives what `take` gives after each piece. */
export async function* stepThrough<Taken>(
  part: Member,
  listener: XmlListener,
  take: () => Taken,
): AsyncGenerator<Taken> {
  const parser = new SaxesParser();
  let depth = 0;
  let sinceElement = 0;
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw damagedArchive();
    sinceElement = 0;
    listener.open(localName(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    listener.close?.(localName(name));
  });
  parser.on('text', (text) => listener.text?.(text));
  parser.on('cdata', (text) => listener.text?.(text));
  try {
    for await (const text of decodeStream(part.bytes())) {
      if ((sinceElement += text.length) > MAX_RUN_CHARACTERS) throw damagedArchive();
      parser.write(text);
      yield take();
    }
    parser.close();
  } catch (error) {
    throw blameArchive(error);
  }
}

export async function readXml(part: Member | undefined, listener: XmlListener): Promise<void> {
  if (!part) return;
  const steps = stepThrough(part, listener, () => undefined);
  while (!(await steps.next()).done);
}
