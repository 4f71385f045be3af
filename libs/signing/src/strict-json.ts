export const MAX_JSON_DEPTH = 16;

/** JSON that is unreadable, or that two readers could understand differently. */
export class JsonError extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export class JsonDepthError extends JsonError {}

interface Level {
  /** Undefined inside an array. */
  readonly keys: Set<string> | undefined;
  member: string | number;
}

/** `JSON.parse` that refuses duplicate keys, deep nesting, NULs and lone surrogates, and skips a byte-order mark. */
export function parseStrictJson(source: string): unknown {
  const text = source.startsWith('\ufeff') ? source.slice(1) : source;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new JsonError(`is not JSON: ${(error as Error).message.toWellFormed()}`);
  }
  checkStructure(text);
  return value;
}

/** Walks text that is known to be JSON. */
function checkStructure(text: string): void {
  const levels: Level[] = [];
  const refuse = (message: string): never => {
    throw new JsonError(message, pathOf(levels.map((level) => level.member)) || undefined);
  };
  let expectsKey = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    const level = levels[levels.length - 1];
    if (char === '"') {
      const end = closingQuote(text, at);
      const raw = text.slice(at + 1, end);
      const string = raw.includes('\\') ? (JSON.parse(`"${raw}"`) as string) : raw;
      if (string.includes('\0') || !string.isWellFormed())
        refuse('holds a NUL or a lone surrogate; remove it');
      if (expectsKey && level?.keys) {
        level.member = string;
        if (level.keys.has(string)) refuse('is given twice; keep one');
        level.keys.add(string);
      }
      expectsKey = false;
      at = end;
    } else if (char === '{' || char === '[') {
      if (levels.length === MAX_JSON_DEPTH)
        throw new JsonDepthError(`is nested deeper than ${MAX_JSON_DEPTH} levels`);
      expectsKey = char === '{';
      levels.push(expectsKey ? { keys: new Set(), member: '' } : { keys: undefined, member: 0 });
    } else if (char === '}' || char === ']') {
      levels.pop();
    } else if (char === ',' && level) {
      if (typeof level.member === 'number') level.member++;
      expectsKey = level.keys !== undefined;
    }
  }
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}

/** Spells a path as people read it: `payees[0].account`. */
export function pathOf(parts: readonly PropertyKey[]): string {
  return parts
    .filter((part) => part !== '')
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${String(part)}`))
    .join('');
}
