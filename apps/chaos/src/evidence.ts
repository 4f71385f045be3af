/** What the checker is given. It is plain data, from three sources that know nothing of each other. */
export interface Evidence {
  /** What the agents were told. */
  readonly answers: readonly Answered[];
  /** The simulator's books. */
  readonly transfers: readonly SimulatedTransfer[];
  /** The exported ledger. */
  readonly events: readonly LedgerEvent[];
  /** Each payment's status in the end, by its id. */
  readonly statuses: Readonly<Record<string, string>>;
  /** What each mandate's budget showed in the end, and whether a rebuild changed anything. */
  readonly budgets: Readonly<Record<string, { readonly reserved: string; readonly spent: string }>>;
  readonly rebuildChanged: boolean;
  readonly exportVerifies: boolean;
  readonly editedExportVerifies: boolean;
  readonly verdictBeforeSearch: string;
  readonly verdictAfterSearch: string;
}

/** A mandate or task, as the workload asked for it. */
export interface Budget {
  readonly id: string;
  readonly totalCents: number;
  /** When its revocation had been answered, by the workload's clock. */
  revokedAtMs?: number;
}

export interface Answered {
  readonly key: string;
  readonly id: string;
  readonly verdict: string;
  readonly cents: number;
  /** Undefined for a refund, which goes to whoever paid. */
  readonly receiver: string | undefined;
  /** Root first. */
  readonly budgets: readonly Budget[];
  readonly firstAskedAtMs: number;
}

export interface SimulatedTransfer {
  readonly id: string;
  readonly amount: string;
  readonly receiver: string;
  readonly reference?: string;
}

export interface LedgerEvent {
  readonly id: string;
  readonly type: string;
  readonly streamposition: number;
  readonly data: {
    readonly paymentId?: string;
    readonly review?: object;
    readonly outcome?: { readonly status: string };
    readonly kind?: string;
    readonly message?: string;
  };
}
