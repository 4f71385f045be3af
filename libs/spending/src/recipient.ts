import type { Instruction } from '#contracts';

/** PayPal reads an address in any case. */
export const recipientOfAccount = (account: string): string =>
  `account ${account.normalize('NFKC').toLowerCase()}`;

/** Who is paid, whatever id a mandate gave them: the account, or for a refund the capture. */
export function recipientOf({
  rail,
  account = '',
  captureId = '',
}: Pick<Instruction, 'rail' | 'account' | 'captureId'>): string {
  return rail === 'refund' ? `capture ${captureId.toUpperCase()}` : recipientOfAccount(account);
}

/** What the directory says of an account, under whichever id. */
export interface AccountStanding {
  readonly isSuspended: boolean;
  /** A request to pay its owner elsewhere is open, by a person or by the agent that now proposes. */
  readonly isChanging: boolean;
}

/** Suspensions, and open and approved changes of account. */
export interface Accounts {
  of(recipient: string, agent: string): AccountStanding;
  /** The accounts that approved changes lead to or from. */
  linkedTo(recipient: string): readonly string[];
}
