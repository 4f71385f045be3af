import type { Spend } from '#contracts';
import { count, money, type Sheet, type Value } from '#sheets';

type Item = Readonly<Record<string, unknown>>;

function cellOf(item: Item, column: string): Value {
  const value = item[column] as string | number | null | undefined;
  if (typeof value === 'number') return count(value);
  return column === 'amount' || column === 'fees'
    ? money(value, item.currency as string)
    : (value ?? undefined);
}

/** A table that has no rows is left out, so that a CSV of spending alone is one flat table. */
export function sheetsOf({ by, items, unconverted, refusals, holds, unusual = [] }: Spend): Sheet[] {
  const sums = ['currency', 'count', 'amount'];
  const facts = unusual.flatMap(({ facts, ...payment }) => facts.map((fact) => ({ ...payment, ...fact })));
  const tables: [name: string, columns: string[], items: readonly Item[]][] = [
    ['Spending', [...by, ...sums, 'fees'], items],
    ['Without a rate', [...by, ...sums, 'fees'], unconverted],
    ['Refusals', [...by, 'rule', 'reason', ...sums], refusals],
    [
      'Holds',
      [...by, ...sums, 'approved', 'rejected', 'open', 'unanswered', 'medianSeconds', 'longestSeconds'],
      holds,
    ],
    ['Unusual', ['id', 'agent', 'payee', 'currency', 'amount', 'kind', 'message'], facts],
  ];
  return tables
    .filter(([, , rows], at) => at === 0 || rows.length > 0)
    .map(([name, columns, rows]) => ({
      name,
      rows: [columns, ...rows.map((item) => columns.map((column) => cellOf(item, column)))],
    }));
}
