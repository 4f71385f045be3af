import type { Readable } from 'node:stream';
import { MAX_BOOKINGS, type Accounts, type BooksWithDocuments, type Layout } from '#contracts';
import { Problem, type Period } from '#service';
import type { StoredMovement } from '../journal/journal-queries.js';
import { defaultMappingFor, type Groups } from './accounts.js';
import { bookingsOf, type Booking } from './bookings.js';
import { LAYOUT_DEFINITIONS } from './layouts.js';

export interface BooksOrder {
  readonly layout: Layout;
  readonly period: Period;
  /** Only the rows in it. */
  readonly currency: string | undefined;
  readonly withDocuments: boolean;
  readonly accounts: Accounts;
  readonly groups: Groups;
}

/** The journal in one layout. Its counts are whole once its content has been read to the end. */
export class BooksFile {
  readonly documents: BooksWithDocuments['documents'][number][] = [];
  private readonly currencies = new Set<string>();
  private rows = 0;
  private suspenseRows = 0;

  constructor(private readonly order: BooksOrder) {}

  get headers(): Record<string, number> {
    const { layout, accounts } = this.order;
    if (LAYOUT_DEFINITIONS[layout].isStatement) return { 'outlay-rows': this.rows };
    return {
      'outlay-rows': this.rows,
      'outlay-suspense-rows': this.suspenseRows,
      'outlay-accounts-version': accounts.version,
    };
  }

  contentOf(movements: AsyncIterable<readonly StoredMovement[]>): Readable {
    const { layout, accounts, period, groups, currency } = this.order;
    const mapping = accounts.mapping ?? defaultMappingFor(layout);
    const bookingsIn = (batch: readonly StoredMovement[]): Booking[] =>
      batch
        .filter((movement) => movement.currency === (currency ?? movement.currency))
        .flatMap((movement) => bookingsOf(movement, mapping, groups, period.timeZone));
    return LAYOUT_DEFINITIONS[layout].write(this.counted(movements, bookingsIn), mapping, period);
  }

  private async *counted(
    movements: AsyncIterable<readonly StoredMovement[]>,
    bookingsIn: (batch: readonly StoredMovement[]) => Booking[],
  ): AsyncGenerator<Booking[]> {
    const { layout, withDocuments } = this.order;
    const { headerLines, isStatement } = LAYOUT_DEFINITIONS[layout];
    for await (const batch of movements) {
      const bookings = bookingsIn(batch);
      for (const { currency, isSuspense, documentIds } of bookings) {
        const row = headerLines + ++this.rows;
        this.currencies.add(currency);
        if (isSuspense) this.suspenseRows++;
        if (withDocuments) this.documents.push(...documentIds.map((id) => ({ row, id })));
      }
      if ((layout === 'datev' || withDocuments) && this.rows > MAX_BOOKINGS)
        throw new Problem(
          422,
          'report-too-large',
          `This file holds ${MAX_BOOKINGS} rows. Ask for a shorter period.`,
        );
      yield bookings;
    }
    if (isStatement && this.currencies.size > 1)
      throw Problem.invalidField(
        'currency',
        `is required, since a statement has one currency and this period has ${[...this.currencies].sort().join(', ')}`,
      );
  }
}
