export function groupBy<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string | undefined,
): (key: string) => Item[] {
  const groups = new Map<string | undefined, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return (key) => groups.get(key) ?? [];
}
