/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const present = <Item>(items: readonly (Item | undefined)[]): Item[] =>
  items.filter((item) => item !== undefined);

export const distinct = <Item>(items: readonly (Item | undefined)[]): Item[] => present([...new Set(items)]);

/** How often each value occurs, the commonest first. */
export function frequencies<Item>(items: Iterable<Item>): [Item, number][] {
  return [...groupBy(items, (item) => item)]
    .map(([item, same]): [Item, number] => [item, same.length])
    .sort((a, b) => b[1] - a[1]);
}
