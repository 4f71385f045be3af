// Runs in a thread of its own, so it imports no framework.
import {
  readStatement,
  UnusableStatement,
  type ReadOptions,
  type StatementRow,
  type StatementSummary,
} from '#statements';
import { serveTask } from '#threads';

export interface Reading extends Omit<ReadOptions, 'onRows'> {
  readonly path: string;
}

export type Outcome =
  { readonly summary: StatementSummary } | { readonly refusal: string; readonly isTooLarge: boolean };

serveTask<Reading, readonly StatementRow[], Outcome>(async ({ path, ...options }, onRows) => {
  try {
    return { summary: await readStatement(path, { ...options, onRows }) };
  } catch (error) {
    if (!(error instanceof UnusableStatement)) throw error;
    return { refusal: error.message, isTooLarge: error.isTooLarge };
  }
});
