import { decimal, hundredths, negated } from './amounts.js';
import type { Journal } from './journal.js';
import {
  DEFAULT_SETTINGS,
  newId,
  SIMULATED_ACCOUNT,
  standingOf,
  type Row,
  type Settings,
  type Transfer,
} from './records.js';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
const UNCLAIMED_LIFE_MS = 30 * DAY_MS;
const ROW_STATUS = { pending: 'P', moved: 'S', failed: 'D', came_back: 'V' } as const;

export type NewTransfer = Omit<Transfer, 'id' | 'rowId' | 'createdAt' | 'updatedAt'> & Partial<Transfer>;

export function isOwnAccount(account: string): boolean {
  return account === SIMULATED_ACCOUNT.id || account.toLowerCase() === SIMULATED_ACCOUNT.email;
}

export function effectOnBalance(row: Row | undefined): bigint {
  return row === undefined || row.status === 'D' ? 0n : hundredths(row.amount) + hundredths(row.fee);
}

/** The account's transfers, its history and its clock. */
export class Books {
  settings: Settings;
  private readonly netByCurrency = new Map<string, bigint>();
  private readonly transferIdByItem = new Map<string, string>();
  private readonly dueAtById = new Map<string, number>();
  private earliestDueAt = Infinity;

  constructor(
    readonly journal: Journal,
    private readonly onStatus: (transfer: Transfer) => void,
  ) {
    // Books from an earlier release lack the later settings.
    this.settings = { ...DEFAULT_SETTINGS, ...journal.table('settings').get('settings') };
    for (const row of journal.table('rows').values()) this.addToBalance(row.currency, effectOnBalance(row));
    for (const transfer of journal.table('transfers').values()) this.index(transfer);
  }

  configure(changes: Partial<Settings>): Settings {
    return (this.settings = this.journal.put('settings', { ...this.settings, ...changes }));
  }

  now(): number {
    return Date.now() + this.settings.clockOffsetMs;
  }

  /** What can be spent, which leaves out withheld money. */
  balance(currency: string): bigint {
    return hundredths(this.settings.openingBalance) + (this.netByCurrency.get(currency) ?? 0n);
  }

  /** By its own id or, for a payout, its item id. */
  transfer(id: string): Transfer | undefined {
    return this.journal.table('transfers').get(this.transferIdByItem.get(id) ?? id);
  }

  /** The resource made under a key, unless PayPal would have forgotten it by now. */
  recall(key: string, retentionMs = Infinity): string | undefined {
    const used = this.journal.table('keys').get(key);
    return used && this.now() - used.usedAt <= retentionMs ? used.resourceId : undefined;
  }

  remember(key: string, resourceId: string): void {
    this.journal.put('keys', { id: key, resourceId, usedAt: this.now() });
  }

  open(draft: NewTransfer): Transfer {
    const id = newId(17);
    const at = draft.createdAt ?? this.now();
    return this.setStatus(
      { id, rowId: id, ...draft, createdAt: at, updatedAt: at },
      draft.status,
      at,
      draft.due,
    );
  }

  setStatus(before: Transfer, status: string, at = this.now(), due?: Transfer['due']): Transfer {
    const standing = standingOf({ kind: before.kind, status });
    const transfer = this.journal.put('transfers', {
      ...before,
      status,
      updatedAt: at,
      returnId: status === 'RETURNED' && this.settings.returnedItemHasNewId ? newId(17) : undefined,
      movedAt: before.movedAt ?? (standing === 'moved' ? at : undefined),
      due: status === 'UNCLAIMED' ? { at: at + UNCLAIMED_LIFE_MS, status: 'RETURNED' } : due,
    });
    this.index(transfer);
    this.post(transfer);
    if (standing === 'came_back') this.postReturn(transfer, status === 'REVERSED' ? 'T1114' : 'T1115');
    if (standing === 'failed' && transfer.kind === 'refund') this.countRefund(transfer, -1n);
    if (!transfer.isSilent) this.onStatus(transfer);
    return transfer;
  }

  /** Keeps a capture's refunded total, which counts pending refunds so that two cannot pass its amount. */
  countRefund({ parentId = '', amount }: Pick<Transfer, 'parentId' | 'amount'>, sign: 1n | -1n): void {
    const capture = this.transfer(parentId);
    if (!capture) return;
    const total = hundredths(capture.refunded ?? '0') + sign * hundredths(amount);
    const partly = total > 0n ? 'PARTIALLY_REFUNDED' : 'COMPLETED';
    const status = total >= hundredths(capture.amount) ? 'REFUNDED' : partly;
    this.journal.put('transfers', { ...capture, status, refunded: decimal(total, capture.currency) });
  }

  /** Lets time pass: delayed items settle, and unclaimed ones return. */
  settleWhatIsDue(): void {
    const now = this.now();
    while (this.earliestDueAt <= now) {
      this.earliestDueAt = Infinity;
      for (const [id, at] of [...this.dueAtById]) {
        const transfer = at <= now ? this.transfer(id) : undefined;
        if (transfer?.due) this.setStatus(transfer, transfer.due.status, at);
        else this.earliestDueAt = Math.min(this.earliestDueAt, at);
      }
    }
  }

  putRow(row: Row): Row {
    const before = this.journal.table('rows').get(row.id);
    this.addToBalance(row.currency, effectOnBalance(row) - effectOnBalance(before));
    const hasCompleted = before?.status === 'P' && row.status !== 'P';
    const completedAt = hasCompleted ? row.updatedAt : (row.completedAt ?? before?.completedAt);
    return this.journal.put('rows', { ...row, completedAt });
  }

  /** Adds the row that undoes a transfer. Only a payout that was never claimed gets its fee back. */
  postReturn(transfer: Transfer, code: string): void {
    const original = this.journal.table('rows').get(transfer.id);
    if (!original) return;
    const { amount, fee, currency, transactionId } = original;
    const id = transfer.returnId ?? newId(17);
    const at = this.now();
    this.putRow({ ...original, status: code === 'T1107' ? original.status : 'V', updatedAt: at });
    this.putRow({
      ...original,
      id,
      transactionId: id,
      code,
      status: 'S',
      amount: negated(amount, currency),
      fee: transfer.movedAt === undefined ? negated(fee, currency) : '0',
      relatedId: transactionId,
      completedAt: undefined,
      createdAt: at,
      updatedAt: at,
    });
  }

  private post(transfer: Transfer): void {
    const { id, kind, amount, currency, payer, receiver } = transfer;
    const isDebit = isOwnAccount(payer);
    if (!isDebit && !isOwnAccount(receiver)) return;
    const bearsFee = kind === 'capture' ? !isDebit : isDebit;
    this.putRow({
      id,
      transactionId: transfer.rowId,
      code: transfer.code,
      status: ROW_STATUS[transfer.denial ? 'failed' : (standingOf(transfer) ?? 'pending')],
      amount: isDebit ? negated(amount, currency) : amount,
      fee: bearsFee ? negated(transfer.fee, currency) : '0',
      currency,
      counterparty: isDebit ? receiver : payer,
      relatedId: kind === 'refund' ? transfer.parentId : undefined,
      // A seller's custom id is hidden from the buyer; the invoice id is not.
      reference: kind === 'capture' && isDebit ? undefined : transfer.reference,
      invoice: transfer.invoice,
      createdAt: transfer.createdAt,
      updatedAt: transfer.updatedAt,
    });
  }

  private addToBalance(currency: string, change: bigint): void {
    this.netByCurrency.set(currency, (this.netByCurrency.get(currency) ?? 0n) + change);
  }

  private index({ id, payoutItemId, due }: Transfer): void {
    if (payoutItemId !== undefined) this.transferIdByItem.set(payoutItemId, id);
    if (!due) return void this.dueAtById.delete(id);
    this.dueAtById.set(id, due.at);
    this.earliestDueAt = Math.min(this.earliestDueAt, due.at);
  }
}
