import { randomInt } from 'node:crypto';

/** The business account whose books the simulator keeps. */
export const SIMULATED_ACCOUNT = { id: 'SMLTRACCT2345', email: 'treasury@simulator.example' } as const;

export function newId(length: number): string {
  const alphabet = '23456789ABCDEFGHJKLMNPQRSTUVWXYZ';
  let id = '';
  // A letter second keeps a spreadsheet from reading the id as a number.
  while (id.length < length) id += alphabet.charAt(randomInt(id.length === 1 ? 13 : 0, alphabet.length));
  return id;
}

export type TransferKind = 'payout' | 'capture' | 'refund' | 'outside';
export type Standing = 'pending' | 'moved' | 'failed' | 'came_back';

/** The statuses that each kind of transfer can have, in PayPal's words, and what each means for the money. */
export const STANDINGS: Readonly<Record<TransferKind, Readonly<Record<string, Standing>>>> = {
  payout: {
    PENDING: 'pending',
    ONHOLD: 'pending',
    UNCLAIMED: 'pending',
    SUCCESS: 'moved',
    FAILED: 'failed',
    BLOCKED: 'failed',
    RETURNED: 'came_back',
    REFUNDED: 'came_back',
    REVERSED: 'came_back',
  },
  capture: {
    PENDING: 'pending',
    COMPLETED: 'moved',
    PARTIALLY_REFUNDED: 'moved',
    REFUNDED: 'moved',
    DECLINED: 'failed',
    FAILED: 'failed',
  },
  refund: { PENDING: 'pending', COMPLETED: 'moved', FAILED: 'failed', CANCELLED: 'failed' },
  outside: { PENDING: 'pending', COMPLETED: 'moved', FAILED: 'failed' },
};

/** How the items of a denied batch read afterwards. */
export const DENIED_ITEMS = ['failed', 'pending', 'no_status', 'unlisted'] as const;
export type DeniedItems = (typeof DENIED_ITEMS)[number];

export interface Transfer {
  /** A payout's transaction id, a capture id or a refund id. */
  readonly id: string;
  readonly kind: TransferKind;
  readonly status: string;
  readonly amount: string;
  readonly currency: string;
  /** Paid by the sender of a payout and by the receiver of a capture. */
  readonly fee: string;
  readonly payer: string;
  readonly receiver: string;
  /** The id in this account's records. A buyer's differs from the seller's. */
  readonly rowId: string;
  /** The T-code. */
  readonly code: string;
  /** `sender_item_id` or `custom_id`. */
  readonly reference?: string;
  readonly invoice?: string;
  /** What the receiver reads. */
  readonly note?: string;
  /** The batch, order or refunded capture. */
  readonly parentId?: string;
  readonly payoutItemId?: string;
  /** Set on each item of a batch that is denied, or is about to be. */
  readonly denial?: DeniedItems;
  /** The id of the row that returned it, if the item has shown that id since. */
  readonly returnId?: string;
  readonly refunded?: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly movedAt?: number;
  /** What becomes of it if nobody steps in. */
  readonly due?: { readonly at: number; readonly status: string };
  /** Made outside the app that the webhook belongs to. */
  readonly isSilent?: boolean;
}

export function standingOf({ kind, status }: Pick<Transfer, 'kind' | 'status'>): Standing | undefined {
  return Object.hasOwn(STANDINGS[kind], status) ? STANDINGS[kind][status] : undefined;
}

export interface Batch {
  readonly id: string;
  readonly senderBatchId?: string;
  readonly transferIds: readonly string[];
  readonly createdAt: number;
}

export interface Order {
  readonly id: string;
  readonly status: 'CREATED' | 'PAYER_ACTION_REQUIRED' | 'APPROVED' | 'COMPLETED';
  readonly amount: string;
  readonly currency: string;
  readonly receiver: string;
  readonly referenceId: string;
  readonly reference?: string;
  readonly invoice?: string;
  readonly description?: string;
  readonly returnUrl?: string;
  readonly payer?: string;
  readonly captureId?: string;
  readonly createdAt: number;
  readonly expiresAt: number;
}

/** A line of the account's history, as Transaction Search shows it. Money out and fees are negative. */
export interface Row {
  readonly id: string;
  readonly transactionId: string;
  readonly code: string;
  readonly status: string;
  readonly amount: string;
  readonly fee: string;
  readonly currency: string;
  readonly counterparty?: string;
  readonly relatedId?: string;
  readonly reference?: string;
  readonly invoice?: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** When it stopped being pending, if it ever was. */
  readonly completedAt?: number;
}

/** An idempotency key, sender batch id or invoice id that has been used. */
export interface UsedKey {
  readonly id: string;
  readonly resourceId: string;
  readonly usedAt: number;
}

export interface WebhookEvent {
  readonly id: string;
  readonly type: string;
  readonly transactionId: string;
  readonly createdAt: number;
  readonly body: string;
}

export interface Settings {
  readonly id: 'settings';
  readonly clockOffsetMs: number;
  readonly payoutDelaySeconds: number;
  /** 0 for no limit. */
  readonly payoutPostsPerMinute: number;
  /** After this many refused batches in a minute, the next get 429. 0 for no limit. */
  readonly payoutRefusalsPerMinute: number;
  /** Whether the account may make payouts. */
  readonly payoutsAuthorized: boolean;
  readonly latencyMs: number;
  /** The most items on a page of a batch, whatever is asked for. */
  readonly payoutPageSize: number;
  readonly searchLagSeconds: number;
  readonly searchResultCap: number;
  readonly tokenLifeSeconds: number;
  readonly feeBasisPoints: number;
  /** What each payout costs, in place of the percentage. */
  readonly payoutFlatFee: string | null;
  readonly openingBalance: string;
  readonly webhookUrl?: string;
  readonly eventListLagSeconds: number;
  /** Whether search shows a hold for each batch and a release for each of its items. */
  readonly payoutHoldRows: boolean;
  /** Each further address of a payee, and the primary one that search shows in its place. */
  readonly aliases: Readonly<Record<string, string>>;
  // What PayPal does is not confirmed for the rest.
  readonly searchDate: 'updated' | 'initiated';
  /** Which pending rows a balance counts. The others count from their completion. */
  readonly pendingInBalance: 'all' | 'debits' | 'none';
  readonly balanceHoldsItsSecond: boolean;
  readonly payoutReferenceInSearch: boolean;
  readonly deniedBatchItems: DeniedItems;
  /** Whether an item that is cancelled or returned shows another `transaction_id` from then on. */
  readonly returnedItemHasNewId: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  id: 'settings',
  clockOffsetMs: 0,
  payoutDelaySeconds: 0,
  payoutPostsPerMinute: 0,
  payoutRefusalsPerMinute: 0,
  payoutsAuthorized: true,
  latencyMs: 0,
  payoutPageSize: 1_000,
  searchLagSeconds: 0,
  searchResultCap: 10_000,
  tokenLifeSeconds: 32_400,
  feeBasisPoints: 200,
  payoutFlatFee: null,
  openingBalance: '1000000000',
  eventListLagSeconds: 0,
  payoutHoldRows: true,
  aliases: {},
  searchDate: 'updated',
  pendingInBalance: 'debits',
  balanceHoldsItsSecond: false,
  payoutReferenceInSearch: true,
  deniedBatchItems: 'failed',
  returnedItemHasNewId: false,
};

export interface Tables {
  transfers: Transfer;
  batches: Batch;
  orders: Order;
  rows: Row;
  keys: UsedKey;
  events: WebhookEvent;
  /** The events that need no further delivery. */
  finishedEvents: { readonly id: string };
  settings: Settings;
}
