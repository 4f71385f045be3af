export interface Line {
  /** Where the row starts in a text file, or its number in a sheet. */
  readonly number: number;
  /** In a sheet, empty columns past the 128th are left out. Each other column has one place in all rows. */
  readonly cells: readonly string[];
  /** A sheet does not show the row: it is hidden, or filtered out. */
  readonly hidden?: boolean;
  /** The places of the cells that a sheet stores as numbers. Their spelling is ours, and says nothing of the author's. */
  readonly numeric?: readonly number[];
  /** The places of the numbers that a sheet shows as percentages. The cell holds 0.15 for 15%. */
  readonly percentages?: readonly number[];
  /** The places of the filled cells whose columns a sheet hides. */
  readonly hiddenCells?: readonly number[];
  /** What parts the cells in a text file. */
  readonly delimiter?: string;
}

/** A text file, a member of a zip or a sheet. It can be read more than once. */
export interface Table {
  readonly name?: string;
  /** A sheet that has no tab. */
  readonly hidden?: boolean;
  lines(): AsyncIterable<readonly Line[]>;
}

export type Bytes = AsyncIterable<Buffer>;
