import type { Payment, PayeeChange, ReviewedItem, Run, RunCheck, RunReview } from '#contracts';
import { counted, grouped, money, tiersOfAmount, withMoney } from '#words';
import { quoted, section, table } from '../terminal.js';

interface Sample<Item> {
  readonly count: number;
  readonly items: readonly Item[];
}

const REFUSALS_SHOWN = 50;

const figure = (count: number): string => grouped(String(count));
const andMore = (count: number, advice = ''): string[] =>
  count > 0 ? [`And ${figure(count)} more.${advice}`] : [];

export const describeRuns = (runs: readonly Run[]): string[] =>
  table([
    ['ID', 'CREATED', 'STATUS', 'ITEMS', 'PAID', 'TOTAL', 'AGENT', 'PAY AT', 'NAME'],
    ...runs.map(({ id, createdAt, status, count, byStatus, total, currency, agent, payAt, name }) => [
      id,
      createdAt,
      status,
      figure(count),
      figure(byStatus.paid?.count ?? 0),
      money(total, currency),
      agent,
      payAt ?? '',
      name,
    ]),
  ]);

function detailOf({
  status,
  rule,
  reason,
  message,
  statusDetail,
  isUnclaimed,
  retriedAs,
  review,
}: Payment): string {
  if (status === 'denied') return `${rule}/${reason}: ${message}`;
  if (retriedAs) return `Retried as ${retriedAs}`;
  if (isUnclaimed) return 'Unclaimed';
  return statusDetail ?? (status === 'rejected' && review ? `By ${review.by.name}` : '');
}

export const describeItems = (items: readonly Payment[]): string[] =>
  table([
    ['LINE', 'ID', 'STATUS', 'AMOUNT', 'PAYEE', 'INVOICE', 'DETAIL'],
    ...items.map((item) => [
      String(item.line),
      item.id,
      item.status,
      money(item.amount, item.currency),
      item.payee ?? '',
      item.invoice ?? '',
      detailOf(item),
    ]),
  ]);

/** The caps and the lines that stand in its way. */
function describeObstacles({ id, refused, refusedCount, shortfalls, currency }: RunCheck): string[] {
  const isOnRecord = refused[0]?.id !== undefined;
  const shown = isOnRecord ? refused.slice(0, REFUSALS_SHOWN) : refused;
  const rows = shown.map(({ line, payee = '', amount, rule, reason, message }) => [
    `line ${line}`,
    payee,
    money(amount, currency),
    `${rule}/${reason}`,
    message,
  ]);
  return [
    ...section(
      'Caps that it does not fit',
      shortfalls.map(({ message }) => withMoney(message)),
    ),
    ...section('Refused', [
      ...table(rows),
      ...andMore(
        refusedCount - shown.length,
        isOnRecord ? ` See "outlay run items ${id} --status denied".` : '',
      ),
    ]),
  ];
}

export const describeCheck = (check: RunCheck): string[] => [
  withMoney(check.statusMessage),
  ...(check.verdict === 'DENY'
    ? []
    : [
        `It would reserve ${money(check.fees, check.currency)} for fees${check.payAt ? `, and be paid at ${check.payAt}` : ''}.`,
      ]),
  ...describeObstacles(check),
];

function nextSteps({ id, status, byStatus, unclaimedCount, payAt }: Run): string[] {
  const command = (verb: string, rest = ''): string => `"outlay run ${verb} ${id}${rest}"`;
  if (status === 'held')
    return [
      `An approver reviews it with ${command('show')}, and answers with ${command('approve')}.`,
      `It is then paid ${payAt ? `at ${payAt}` : 'at once'}.`,
    ];
  if (status === 'scheduled')
    return [`It is sent by itself at ${payAt}. Until then, ${command('stop')} ends it.`];
  if (status === 'deciding' || status === 'paying') return [`Follow it with ${command('watch')}.`];
  if (status === 'denied') return ['Once the cause is fixed, send it again.'];
  const unpaid = (['failed', 'returned', 'expired'] as const).filter(
    (each) => byStatus[each] && status !== 'expired',
  );
  return [
    ...unpaid.map((each) => `${command('items', ` --status ${each}`)} says why items are ${each}.`),
    ...(unpaid.length > 0
      ? [
          `${command('retry')} proposes those${status === 'stopped' ? ' and the stopped ones' : ''} again, unless they have been retried.`,
        ]
      : []),
    ...(unclaimedCount > 0 ? [`${command('take-back')} takes back what is unclaimed.`] : []),
  ];
}

function describeFacts(run: Run): string[] {
  const { currency, approvals, endedBy } = run;
  const facts = {
    Name: run.name,
    Agent: run.agent,
    Task: run.task,
    Mandate: run.mandateId,
    For: [run.audience, run.intent].filter(Boolean).join(', '),
    Total: `${money(run.total, currency)} in ${counted(run.count, 'item')}, and ${money(run.fees, currency)} for fees`,
    Proposed: run.createdAt,
    'To be paid': run.payAt,
    'Retry of': run.retryOf,
    Approvals: approvals && `${approvals.given} of ${approvals.required}`,
    'Approved by': approvals?.by.map(({ by }) => by.name).join(', '),
    'Ended by': endedBy?.by.name,
    'Items hash': run.itemsHash,
  };
  return [
    ...table(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    ...(endedBy?.note ? quoted(endedBy.note) : []),
  ];
}

function describeLastRun({ lastRun }: RunReview, currency: string): string[] {
  if (!lastRun) return ['', 'This mandate has no earlier run to compare it with.'];
  const side = (amount: string | null): string => (amount === null ? 'nothing' : money(amount, currency));
  const changes = (title: string, { count, items }: Sample<PayeeChange>): string[] =>
    count === 0
      ? []
      : [
          `${title}: ${figure(count)}`,
          ...[
            ...table(
              items.map(({ payee, before, after }) => [
                payee,
                `${side(before)} before`,
                `${side(after)} now`,
              ]),
            ),
            ...andMore(count - items.length),
          ].map((line) => `  ${line}`),
        ];
  const lines = [
    ...changes('Another account', lastRun.changedAccounts),
    ...changes('Another amount', lastRun.changedAmounts),
    ...changes('Added', lastRun.added),
    ...changes('Removed', lastRun.removed),
  ];
  return section(
    `Compared with the last run, ${JSON.stringify(lastRun.name)} (${counted(lastRun.count, 'item')}, ${money(lastRun.total, currency)})`,
    lines.length > 0 ? lines : ['It pays the same payees the same amounts.'],
  );
}

function describeReview({ review, currency, approvals, concerns }: Run): string[] {
  if (!review) return [];
  const rows = (items: readonly ReviewedItem[]): string[] =>
    table(
      items.map(({ line, payee, account, amount, invoice = '', note = '' }) => [
        `line ${line}`,
        money(amount, currency),
        payee,
        account,
        invoice,
        note,
      ]),
    );
  const sample = (title: string, { count, items }: Sample<ReviewedItem>): string[] =>
    section(`${title}: ${figure(count)}`, [...rows(items), ...andMore(count - items.length)]);
  return [
    ...section(
      'Tiers',
      tiersOfAmount({ tiers: approvals?.tiers, concerns }).map(
        (tier) =>
          `Above ${money(tier.above, currency)}: ${counted(tier.count, 'approver')}${tier.groups ? ` from ${tier.groups.join(' or ')}` : ''}`,
      ),
    ),
    ...section('Balance', review.balance ? [withMoney(review.balance.message)] : []),
    ...sample('Likely duplicates', review.likelyDuplicates),
    ...sample('Accounts with a change waiting', review.changingAccounts),
    ...sample('Accounts paid for the first time', review.firstTimeAccounts),
    ...sample('Unusual items', review.unusual),
    ...section('Largest items', rows(review.largest)),
    ...describeLastRun(review, currency),
  ];
}

const describeStatuses = ({ byStatus, currency }: Run): string[] =>
  section(
    'Items',
    table(
      Object.entries(byStatus).map(([status, { count, amount }]) => [
        status,
        figure(count),
        money(amount, currency),
      ]),
    ),
  );

export const headlineOf = ({ id, status, statusMessage }: Run): string =>
  `${id} is ${status}. ${withMoney(statusMessage.replace(`It is ${status}. `, ''))}`;

/** Where it stands, and what to do next. */
export const describeOutcome = (run: Run): string[] => [
  headlineOf(run),
  ...describeStatuses(run),
  ...describeObstacles(run),
  ...section('Next', nextSteps(run)),
];

/** With the review, for a person, while it is held or waits for its date. */
export const describeRun = (run: Run): string[] => [
  headlineOf(run),
  '',
  ...describeFacts(run),
  ...describeStatuses(run),
  ...describeObstacles(run),
  ...describeReview(run),
];
