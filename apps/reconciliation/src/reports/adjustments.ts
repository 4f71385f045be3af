import type { AccountedFor, Adjustment, ReconciliationReport, ReconciliationVerdict } from '#contracts';
import type { StoredClose } from './closed-periods.js';
import { peopleOf } from './sheets.js';
import { gapsIn, holds, iso, overlapOf, spanOf, type Span } from '../spans.js';

export interface Lists extends Pick<
  ReconciliationReport,
  'payments' | 'findings' | 'movements' | 'outOfRegister'
> {
  readonly gaps: readonly { from: string; to: string }[];
}

type Change = Omit<Adjustment, 'closeId'>;

interface Entry extends Omit<Change, 'was' | 'now'> {
  readonly state: string;
}

/** The closed report names who stands for a debit, and the books its category. */
const termsOf = ({ accountedFor }: { accountedFor?: AccountedFor | undefined }): string =>
  accountedFor ? ` by ${peopleOf(accountedFor)} as ${accountedFor.category}` : '';

function entriesOf({ payments, findings, movements, outOfRegister }: Lists): Map<string, Entry> {
  const entry = (
    subject: Entry['subject'],
    id: string,
    state: string,
    { at, amount, currency }: Pick<Entry, 'at' | 'amount' | 'currency'>,
  ): Entry => ({ subject, id, at, amount, currency, state });
  const expected = outOfRegister?.filter(({ accountedFor }) => accountedFor?.how === 'expected') ?? [];
  const entries = [
    ...payments.map((item) => entry('payment', item.id, item.status, item)),
    ...findings.map((item) =>
      entry('finding', item.id, `${item.kind}, ${item.status}${termsOf(item)}`, item),
    ),
    ...expected.map((item) =>
      entry('finding', item.findingId, `out_of_register, expected${termsOf(item)}`, item),
    ),
    ...movements.map((item) => entry('movement', item.reference, item.kind, item)),
  ];
  return new Map(
    entries.map((each) => [[each.subject, each.id, each.amount, each.currency].join(' '), each]),
  );
}

const during = ({ from, to }: Span): Omit<Change, 'subject' | 'was' | 'now'> => ({
  id: `${iso(from)}/${iso(to)}`,
  at: iso(from),
  to: iso(to),
  amount: '0',
  currency: 'XXX',
});

/** The stretches that are gaps in `lacking` and not in `having`. */
function coverageChanges(having: Lists, lacking: Lists, states: Pick<Change, 'was' | 'now'>): Change[] {
  return lacking.gaps
    .flatMap((gap) => gapsIn(spanOf(gap), having.gaps.map(spanOf)))
    .map((gap) => ({ subject: 'coverage', ...during(gap), ...states }));
}

/** What has arrived, changed or gone since the close. Coverage comes first, so that a shortened list shows it. */
export function adjustmentsSince(closeId: string, closed: Lists, current: Lists): Adjustment[] {
  const [before, after] = [entriesOf(closed), entriesOf(current)];
  const changes = [...new Map([...before, ...after])].flatMap(([key, { state, ...entry }]) => {
    const was = before.get(key)?.state ?? null;
    const now = after.has(key) ? state : null;
    return was === now ? [] : { ...entry, was, now };
  });
  return [
    ...coverageChanges(closed, current, { was: 'covered', now: 'not covered' }),
    ...coverageChanges(current, closed, { was: 'not covered', now: 'covered' }),
    ...changes,
  ].map((change) => ({ closeId, ...change }));
}

/** The same records can give another verdict than an earlier release did. `not_verified` then only means that some are being judged. */
export function verdictChange(close: StoredClose, now: ReconciliationVerdict): Adjustment[] {
  if (now === close.verdict || now === 'not_verified') return [];
  return [{ closeId: close.id, subject: 'verdict', ...during(spanOf(close)), was: close.verdict, now }];
}

export const concerns = ({ at, to }: Adjustment, period: Span): boolean =>
  to === undefined
    ? holds(period, Date.parse(at))
    : overlapOf(period, spanOf({ from: at, to })) !== undefined;
