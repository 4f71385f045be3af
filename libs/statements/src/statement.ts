import type { DATE_ORDERS, Money, Observation } from '#contracts';

export type DateOrder = (typeof DATE_ORDERS)[number];

/** One row of a statement. Money out is negative, and `amount` is the gross. */
export interface StatementRow extends Omit<Observation, 'paymentId'> {
  /** The invoice and custom fields, as far as given. */
  readonly labels: readonly string[];
  /** The counterparty. Empty for a row of unknown kind whose file has no such column: it may have one. */
  readonly name?: string | undefined;
  /** Negative where it is a cost. A row that changes no balance has none. */
  readonly fee?: Money | undefined;
  /** Whether the file says that its balance counts a row that is pending or failed. Its balances may show it instead. */
  readonly isCounted?: boolean | undefined;
  /** PayPal's own name or code for the row's type. */
  readonly description: string;
}

/** A row that could not be read, or not in full. */
export interface Problem {
  readonly line: number;
  readonly message: string;
  /** The member of a zip that holds it. */
  readonly file?: string;
}

export interface ReadOptions {
  readonly dateOrder?: DateOrder | undefined;
  /** The period that the uploader declares, as instants. It settles day and month if only one order fits it. */
  readonly period?: { readonly from: string; readonly to: string } | undefined;
  /** For rows that name no zone of their own, or an ambiguous one such as CST. */
  readonly timeZone?: string | undefined;
  /** Where a workbook in a zip is unpacked. By default, the temporary folder. */
  readonly scratchFolder?: string | undefined;
  /** Gets the rows in batches. Reading waits for it, which bounds memory. */
  readonly onRows: (rows: readonly StatementRow[]) => Promise<void> | void;
}

/** A zone as rows name it, at one of its offsets from UTC, and the first and last instant of those rows. */
export interface ZoneUse {
  readonly name: string;
  readonly offsetMs: number;
  firstMs: number;
  lastMs: number;
}

/** The balances of one currency that can have stood before a download's first row, and after its last. None where it shows none. */
export interface BalanceEnds {
  readonly currency: string;
  readonly firstMs: number;
  readonly lastMs: number;
  readonly opening: readonly string[];
  /** With what pending rows may yet add. */
  readonly closing: readonly string[];
  /** Without that. Earlier releases did not keep it. */
  readonly shown?: readonly string[];
}

/** Why only the balance can tell whether a row moved money. */
export const DOUBTS = ['hold', 'memo', 'failed', 'pending_debit', 'pending_credit'] as const;
export type Doubt = (typeof DOUBTS)[number];

/** Whether the balance counted the rows of one second that have this doubt. */
export interface CountedSecond {
  readonly currency: string;
  readonly atMs: number;
  readonly doubt: Doubt;
  /** Null where the file shows no balance before them. */
  readonly isCounted: boolean | null;
}

export interface StatementSummary {
  /** Rows that were handed out; each other row is a problem. A row whose amount is sure can be both. */
  readonly rows: number;
  /** The first 100. */
  readonly problems: readonly Problem[];
  readonly problemCount: number;
  /** The times of the earliest and the latest row. */
  readonly span: { readonly first: string; readonly last: string } | null;
  /** Of a download's rows. PayPal cuts such a file at midnight in its own zone. */
  readonly zones: readonly ZoneUse[];
  /** What a settlement or transaction detail report says of itself. `to` is exclusive. */
  readonly stated: { readonly account: string; readonly from: string; readonly to: string } | null;
  /** Of a download whose rows all have a Balance column. */
  readonly balances: readonly BalanceEnds[] | null;
  /** Null unless the rows were checked against balances: a download's column, or a settlement report's footers. */
  readonly countedSeconds: readonly CountedSecond[] | null;
  /** Why the file cannot be whole: balances that do not add up, a count that differs, a missing part. */
  readonly incomplete: string | null;
}

/** The file cannot be used at all, and any rows that were handed out must be dropped. The message names the cause. */
export class UnusableStatement extends Error {
  constructor(
    message: string,
    readonly isTooLarge = false,
  ) {
    super(message);
  }
}
