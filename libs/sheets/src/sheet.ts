import type { DateTime } from 'luxon';
import { decimalsOf } from '#money';

/** A string is always text, whatever it looks like. A time or a day is on the wall clock of its own zone. */
export type Value =
  | string
  | undefined
  | { readonly number: string; readonly style: 'count' | 'money' | 'wholeMoney' }
  | { readonly time: DateTime; readonly isDay?: boolean };

export type Row = readonly Value[];

export interface Sheet {
  readonly name: string;
  /** The first is the header. Each is made when it is read, and can be read once. */
  readonly rows: Iterable<Row> | AsyncIterable<Row>;
}

const BATCH_ROWS = 200;

export async function* batchesOf({ rows }: Sheet): AsyncGenerator<Row[]> {
  const batch: Row[] = [];
  for await (const row of rows) if (batch.push(row) === BATCH_ROWS) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

export const count = (value: number): Value => ({ number: String(value), style: 'count' });

/** A fraction is never hidden, even of a currency that should have none. */
export function money(amount: string | null | undefined, currency = ''): Value {
  if (!amount) return undefined;
  return {
    number: amount,
    style: decimalsOf(currency) === 0 && !/\.0*[1-9]/.test(amount) ? 'wholeMoney' : 'money',
  };
}
