/** What the checker is given. It is plain data, from three sources that know nothing of each other. */
export interface Evidence {
  /** What the agents were told. */
  readonly answers: readonly Answered[];
  readonly runs: readonly AnsweredRun[];
  /** When each task was opened whose key was later refused. */
  readonly refusedKeys: readonly Span[];
  /** The simulator's books. */
  readonly transfers: readonly SimulatedTransfer[];
  /** The exported ledger. */
  readonly events: readonly LedgerEvent[];
  /** Each payment's status in the end, by its id. */
  readonly statuses: Readonly<Record<string, string>>;
  readonly runStatuses: Readonly<Record<string, string>>;
  /** What each mandate's budget showed in the end, and whether a rebuild changed anything. */
  readonly budgets: Readonly<Record<string, Readonly<Record<'reserved' | 'spent' | 'fees', string>>>>;
  readonly rebuildChanged: boolean;
  readonly ledgerIsIntact: boolean;
  readonly exportVerifies: boolean;
  readonly editedExportVerifies: boolean;
  readonly verdictBeforeSearch: string;
  readonly verdictAfterSearch: string;
  /** When the work had settled, as an ISO instant. */
  readonly endedAt: string;
  readonly failovers: readonly Failover[];
  readonly floods: readonly Flood[];
  readonly stops: readonly Stop[];
  /** Every arrival at PayPal of a call that spends, for each payment in it. */
  readonly sends: readonly Send[];
  readonly asides: readonly Aside[];
  /** Whether retention, or the loss of a topic, has taken messages from the broker. */
  readonly hasLostMessages: boolean;
}

/** By the workload's clock. */
export interface Span {
  readonly fromMs: number;
  toMs: number;
}

/** From before replication stalled until after the primary was killed. */
export interface Failover extends Span {
  /** The payments, revoked mandates, ended runs and runs' decisions that the broker was told of from then on, as read from its topics. */
  readonly published: string[];
}

/** A run's id alone stands for its end there. */
export const decisionOfRun = (runId: string): string => `decision of ${runId}`;

/** A stop that was answered. */
export interface Stop {
  readonly kind: string;
  /** The mandate, task or run whose payments it covers. Undefined means all. */
  readonly budgetId: string | undefined;
  readonly isConfirmed: boolean;
  readonly span: Span;
  /** When its lifting was first asked for. */
  liftedAtMs: number;
}

export interface Send {
  readonly paymentId: string;
  readonly atMs: number;
}

/** What a single process paid under one total, before and after its database forgot. No two purchases had one amount. */
export interface Aside {
  readonly name: string;
  readonly totalCents: number;
  readonly transfers: readonly SimulatedTransfer[];
}

/** What got through while one agent misbehaved. */
export interface Flood {
  readonly by: 'noisy' | 'refused';
  readonly isPaid: boolean;
  readonly isFrozen: boolean;
}

/** A mandate or task, as the workload asked for it. */
export interface Budget {
  readonly id: string;
  readonly totalCents: number;
  /** An AP2 mandate bounds what the payee gets. */
  readonly excludesFees?: boolean;
  /** A limit on any span of this length. */
  readonly rolling?: { readonly ms: number; readonly cents: number } | undefined;
  /** The request that revoked it. */
  revoked?: Span;
}

export interface CompanyTerms {
  /** A shared budget and an open AP2 mandate, which other mandates count against too. */
  readonly caps: readonly Budget[];
  readonly closedMandate: string;
  /** How many different people a tier asks for. */
  readonly approvers: number;
}

export interface Answered {
  readonly key: string;
  readonly id: string;
  readonly verdict: string;
  readonly cents: number;
  /** Undefined for a refund, which goes to whoever paid. */
  readonly receiver: string | undefined;
  /** The same for proposals that are for one invoice. */
  readonly bill?: number | undefined;
  /** Root first. */
  readonly budgets: readonly Budget[];
  readonly company?: CompanyTerms | undefined;
  readonly item?: { readonly runId: string; readonly line: number };
  /** Its date, by the workload's clock. */
  readonly notBeforeMs?: number | undefined;
  readonly firstAskedAtMs: number;
  /** The request that got this answer. */
  readonly span: Span;
}

export interface RunLine {
  readonly line: number;
  readonly cents: number;
  readonly receiver: string;
}

export interface AskedRun extends Pick<Answered, 'key' | 'notBeforeMs'> {
  /** The same for a run and its retries, which take some of its lines. */
  readonly file: string;
  readonly lines: readonly RunLine[];
  /** Those that a person has since struck out, or rejected with the run. */
  readonly barredLines: number[];
  readonly budget: Budget;
  /** Each that its total passes asks for one more person. */
  readonly tierCents: readonly number[];
}

export interface AnsweredRun extends AskedRun, Pick<Answered, 'id' | 'verdict' | 'firstAskedAtMs' | 'span'> {
  readonly itemCount: number;
  readonly refusedLines: readonly number[];
}

export interface SimulatedTransfer {
  readonly id: string;
  readonly kind: string;
  readonly amount: string;
  readonly fee: string;
  readonly receiver: string;
  readonly reference?: string;
}

export interface LedgerEvent {
  readonly id: string;
  readonly type: string;
  readonly streamposition: number;
  readonly data: {
    readonly paymentId?: string;
    readonly mandateId?: string;
    readonly runId?: string;
    readonly run?: { readonly id: string; readonly line: number; readonly retries?: string };
    readonly payAt?: string;
    readonly deadline?: string;
    readonly review?: { readonly by?: { readonly name: string } };
    readonly outcome?: { readonly status: string };
    readonly kind?: string;
    readonly message?: string;
  };
}
