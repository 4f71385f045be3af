import type { Page } from '#contracts';
import { Problem } from './problem.js';

const DEFAULT_PAGE_ITEMS = 50;

export interface PageQuery {
  readonly cursor?: string | undefined;
  readonly limit?: string | number | undefined;
}

/** A request for one page of a list that is ordered by a unique key. */
export class Paging {
  /** The key of the last item of the page before. */
  readonly after: string | undefined;
  private readonly size: number;

  /** `keyPattern` is what a key looks like, so that a made-up cursor never reaches SQL. */
  constructor({ cursor, limit }: PageQuery, keyPattern: RegExp) {
    this.size = Number(limit ?? DEFAULT_PAGE_ITEMS);
    this.after = cursor ? Buffer.from(cursor, 'base64url').toString() : undefined;
    if (this.after !== undefined && !keyPattern.test(this.after)) {
      throw Problem.invalidField('cursor', 'must be the `next` of an earlier page');
    }
  }

  /** One more than the page holds, which shows whether another follows. */
  get rowsToRead(): number {
    return this.size + 1;
  }

  page<Row>(rows: readonly Row[], keyOf: (row: Row) => string): Page<Row> {
    const items = rows.slice(0, this.size);
    const last = items.at(-1);
    return {
      items,
      next: last && rows.length > this.size ? Buffer.from(keyOf(last)).toString('base64url') : null,
    };
  }
}
