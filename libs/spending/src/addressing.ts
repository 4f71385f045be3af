import { LIMITS, Proposal, type Addressing, type Payee, type TermsInForce } from '#contracts';
import { listingOf, type DirectoryEntry } from './listing.js';
import { recipientOfAccount } from './recipient.js';
import { mayRefund, payeeIn } from './terms/payees.js';

export type Addressed = Pick<Proposal, 'payee' | 'memo' | 'reasoning'>;

/** The root's terms in force fix the accounts. A task's own may allow fewer payees. */
export interface AddressBook {
  readonly root: TermsInForce;
  readonly own: TermsInForce;
  /** Of the directory, those that have or had the receiver's account. */
  readonly entries: readonly DirectoryEntry[];
}

/** Terms never change, and may list a thousand payees. */
const indexes = new WeakMap<TermsInForce, Map<string, Payee[]>>();

function listedFor(terms: TermsInForce, recipient: string): Payee[] {
  let index = indexes.get(terms);
  if (!index) {
    indexes.set(terms, (index = new Map<string, Payee[]>()));
    for (const payee of terms.payees) {
      const key = recipientOfAccount(payee.account ?? '');
      if (payee.rail === 'payout') index.set(key, [...(index.get(key) ?? []), payee]);
    }
  }
  return index.get(recipient) ?? [];
}

/** An id counts only if paying it now would pay this very account, so an old or a requested address names nobody. */
function payeeWithAccount({ root, own, entries }: AddressBook, receiver: string): string | undefined {
  const recipient = recipientOfAccount(receiver);
  const listed = listedFor(root, recipient);
  const ofDirectory = entries
    .flatMap((entry) => listingOf(entry, root.payeeGroups ?? []) ?? [])
    .filter((each) => payeeIn(root, each.id, each) === each)
    .filter(({ rail, account = '' }) => rail === 'payout' && recipientOfAccount(account) === recipient);
  const allowed =
    listed.find(({ id }) => own === root || payeeIn(own, id)) ??
    ofDirectory.find((each) => each.status === 'approved' && payeeIn(own, each.id, each));
  return (allowed ?? listed[0] ?? ofDirectory[0])?.id;
}

/** Where none may refund it, any payee for refunds gets a denial that names the capture. */
function payeeWithCapture({ root, own }: AddressBook, captureId: string): string | undefined {
  const refunders = root.payees.filter(({ rail, id }) => rail === 'refund' && payeeIn(own, id));
  const able = refunders.filter((payee) => mayRefund(root, captureId, [payee]));
  return (able.find(({ anyCapture }) => !anyCapture) ?? able[0] ?? refunders[0])?.id;
}

/** PayPal takes longer notes than a memo holds, and several lines. */
function memoOf(note: string): string | undefined {
  const line = note.replace(/\s+/g, ' ').trim();
  const cut = `${line.slice(0, LIMITS.memoChars - '...'.length).replace(/\p{Cs}$/u, '')}...`;
  return Proposal.shape.memo.safeParse(line.length > LIMITS.memoChars ? cut : line).data;
}

/** Says in a proposal's terms what a PayPal client asked for. Without a payee, the proposal is denied under that rule. */
export function address(
  book: AddressBook | undefined,
  { receiver, note }: Addressing,
  captureId: string | undefined,
): Addressed {
  if (!book) return { reasoning: note };
  const memo = note !== undefined && book.root.allowMemos && book.own.allowMemos ? memoOf(note) : undefined;
  return {
    payee:
      captureId === undefined ? payeeWithAccount(book, receiver ?? '') : payeeWithCapture(book, captureId),
    memo,
    reasoning: memo === note ? undefined : note,
  };
}
