export interface Line {
  /** Where the row starts in a text file, or its number in a sheet. */
  readonly number: number;
  readonly cells: readonly string[];
}

/** A text file, a member of a zip or a sheet. It can be read more than once. */
export interface Table {
  readonly name?: string;
  lines(): AsyncIterable<readonly Line[]>;
}

export type Bytes = AsyncIterable<Buffer>;
