/** A name without its case, accents, spaces and punctuation, which differ from one download to the next. */
export function keyOf(name: string): string {
  return name
    .replace(/[ºª]/g, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Looks meanings up by name. Each meaning lists its names, parted by `|` or by lines. */
export function dictionary<Meaning extends string>(
  names: Readonly<Partial<Record<Meaning, string>>>,
): ReadonlyMap<string, Meaning> {
  return new Map(
    (Object.entries(names) as [Meaning, string][]).flatMap(([meaning, list]) =>
      list
        .split(/[|\n]/)
        .map(keyOf)
        .filter((key) => key !== '')
        .map((key) => [key, meaning] as const),
    ),
  );
}

const REMEMBERED = 10_000;

/** For work on values that repeat from row to row, such as dates and type names. */
export function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) {
      if (known.size >= REMEMBERED) known.clear();
      // A piece of a text would keep the whole of it in memory.
      const own = structuredClone(key);
      known.set(own, compute(own));
    }
    return known.get(key) as Value;
  };
}

/** A cell for a message: short, and with nothing that a terminal would obey. */
export function quoted(cell: string): string {
  const short = cell.length > 60 ? `${cell.slice(0, 60).toWellFormed()}…` : cell;
  return `"${short.replace(/[\p{Cc}\p{Cf}]/gu, ' ')}"`;
}
