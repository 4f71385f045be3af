import { DateTime, type DurationLike } from 'luxon';
import { z } from 'zod';
import { formatAmount, type Cents } from '#money';
import { canonicalJson } from '#signing';
import type { Ap2Chain, ClosedMandate, OpenMandate } from './chain.js';
import { WITHHELD } from './sd-jwt.js';

/** How far ahead of the server a signer's clock may be. */
export const CLOCK_SKEW_MS = 300_000;

/** The least time from one payment to the next. */
const FREQUENCIES = {
  ON_DEMAND: undefined,
  DAILY: { days: 1 },
  WEEKLY: { weeks: 1 },
  BIWEEKLY: { weeks: 2 },
  MONTHLY: { months: 1 },
  QUARTERLY: { months: 3 },
  ANNUALLY: { years: 1 },
} satisfies Record<string, DurationLike | undefined>;

const ISO_DATE = /^\d{4}-\d\d-\d\d(T.+)?$/;

/** The first and the last millisecond that a date or an instant covers. Without an offset it is UTC. */
function spanOf(text: string): { fromMs: number; toMs: number } | undefined {
  const start = DateTime.fromISO(text, { zone: 'utc' });
  if (!ISO_DATE.test(text) || !start.isValid) return undefined;
  return { fromMs: start.toMillis(), toMs: (text.includes('T') ? start : start.endOf('day')).toMillis() };
}

const Day = z
  .string()
  .transform(spanOf)
  .pipe(z.object({ fromMs: z.number(), toMs: z.number() }))
  .nullish();
/** Entries may be withheld, since that only shortens the list. */
const allowed = z.array(
  z.union([
    z.literal(WITHHELD).transform((): Record<string, unknown> => ({})),
    z.record(z.string(), z.unknown()),
  ]),
);

/** Strict, because a field that is not understood may restrict. */
const Constraint = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('payment.amount_range'),
    currency: z.string(),
    max: z.int(),
    min: z.int().nullish(),
  }),
  z.strictObject({
    type: z.literal('payment.budget'),
    currency: z.string(),
    max: z.number().min(0).max(1e13),
  }),
  z.strictObject({ type: z.literal('payment.allowed_payees'), allowed }),
  z.strictObject({ type: z.literal('payment.allowed_payment_instruments'), allowed }),
  z.strictObject({ type: z.literal('payment.allowed_pisps'), allowed }),
  z.strictObject({
    type: z.literal('payment.agent_recurrence'),
    frequency: z.enum(Object.keys(FREQUENCIES) as (keyof typeof FREQUENCIES)[]),
    max_occurrences: z.int().nullish(),
  }),
  z.strictObject({ type: z.literal('payment.execution_date'), not_before: Day, not_after: Day }),
  z.strictObject({ type: z.literal('payment.reference'), conditional_transaction_id: z.string().min(1) }),
]);
type Constraint = z.infer<typeof Constraint>;

/** The payments under an open mandate that are reserved or paid. */
export interface OpenMandateUsage {
  readonly cents: Cents;
  readonly count: number;
  readonly lastMs: number | undefined;
}

export interface ConstraintContext {
  readonly nowMs: number;
  readonly usage: OpenMandateUsage;
  readonly checkout: string | undefined;
}

export interface Violation {
  readonly message: string;
  readonly remaining?: string;
  readonly resetsAt?: string;
  /** The constraint could not be judged at all. */
  readonly isUnresolved?: boolean;
}

/** ISO 4217's minor units. Of PayPal's currencies only the yen has none: the forint has them, though PayPal takes none. */
export const centsOf = ({ amount, currency }: ClosedMandate['payment_amount']): Cents =>
  BigInt(amount) * (currency === 'JPY' ? 100n : 1n);

/** A budget is in major units. Its digits are taken as written, since 19.99 * 100 is not 1999. */
function budgetCents(max: number): Cents {
  const [whole = '', fraction = ''] = (max < 0.01 ? '0' : String(max)).split('.');
  return BigInt(whole + fraction.slice(0, 2).padEnd(2, '0'));
}

const unless = (holds: boolean, message: string, more?: Omit<Violation, 'message'>): Violation[] =>
  holds ? [] : [{ message: `The open AP2 mandate ${message}.`, ...more }];

const lists = (
  entries: z.infer<typeof allowed>,
  given: ClosedMandate['pisp'],
  ...fields: string[]
): boolean =>
  entries.some((entry) =>
    fields.every(
      (field) => typeof entry[field] === 'string' && entry[field] !== '' && entry[field] === given?.[field],
    ),
  );

function violationsOf(
  constraint: Constraint,
  closed: ClosedMandate,
  { nowMs, usage, checkout }: ConstraintContext,
): Violation[] {
  const { amount, currency } = closed.payment_amount;
  if ('currency' in constraint && constraint.currency !== currency)
    return unless(false, 'is for another currency');
  const show = (minor: number): string =>
    `${formatAmount(centsOf({ amount: minor, currency }), currency)} ${currency}`;
  switch (constraint.type) {
    case 'payment.amount_range':
      return [
        ...unless(amount <= constraint.max, `allows at most ${show(constraint.max)} a payment`),
        ...unless(
          amount >= (constraint.min ?? amount),
          `allows no less than ${show(constraint.min ?? 0)} a payment`,
        ),
      ];
    case 'payment.budget': {
      const left = budgetCents(constraint.max) - usage.cents;
      const remaining = formatAmount(left > 0n ? left : 0n, currency);
      return unless(
        centsOf(closed.payment_amount) <= left,
        `has only ${remaining} ${currency} left of its budget`,
        { remaining },
      );
    }
    case 'payment.allowed_payees':
      return unless(lists(constraint.allowed, closed.payee, 'id'), 'does not allow this payee');
    case 'payment.allowed_payment_instruments':
      return unless(
        lists(constraint.allowed, closed.payment_instrument, 'id'),
        'does not allow this payment instrument',
      );
    case 'payment.allowed_pisps':
      return unless(
        lists(constraint.allowed, closed.pisp, 'legal_name', 'brand_name', 'domain_name'),
        'does not allow this PISP',
      );
    case 'payment.agent_recurrence': {
      const gap = FREQUENCIES[constraint.frequency];
      const nextMs =
        gap && usage.lastMs !== undefined
          ? DateTime.fromMillis(usage.lastMs, { zone: 'utc' }).plus(gap).toMillis()
          : nowMs;
      const resetsAt = new Date(nextMs).toISOString();
      return [
        ...unless(
          usage.count < (constraint.max_occurrences ?? Infinity),
          `allows no more than ${constraint.max_occurrences} payments`,
        ),
        ...unless(nowMs >= nextMs, `allows its next payment at ${resetsAt}`, { resetsAt }),
      ];
    }
    case 'payment.execution_date': {
      const [fromMs, toMs] = [
        constraint.not_before?.fromMs ?? -Infinity,
        constraint.not_after?.toMs ?? Infinity,
      ];
      const stated = spanOf(closed.execution_date ?? '');
      return [
        ...unless(fromMs <= nowMs && nowMs <= toMs, 'allows no payment at this time'),
        ...unless(
          !stated || (fromMs <= stated.toMs && stated.fromMs <= toMs),
          'does not allow this execution_date',
        ),
      ];
    }
    case 'payment.reference':
      // Outlay never sees a checkout, so there is only the digest that the agent may state.
      return unless(
        checkout === undefined || checkout === constraint.conditional_transaction_id,
        'is for another checkout',
      );
  }
}

const constraintsOf = (open: OpenMandate): (Constraint | undefined)[] =>
  open.constraints.map((constraint) => Constraint.safeParse(constraint).data);

/** Any other field of an open mandate is preset. */
const OWN_FIELDS = ['vct', 'constraints', 'cnf', 'iss', 'sub', 'aud', 'jti', 'iat', 'nbf', 'exp'];

export function violationsIn({ open, closed }: Ap2Chain, context: ConstraintContext): Violation[] {
  const constraints = constraintsOf(open);
  const changed = Object.entries(open).find(
    ([field, value]) =>
      value !== null &&
      !OWN_FIELDS.includes(field) &&
      !(Object.hasOwn(closed, field) && canonicalJson(value) === canonicalJson(closed[field])),
  );
  const date = closed.execution_date ?? undefined;
  const isDue = date === undefined || (spanOf(date)?.fromMs ?? Infinity) <= context.nowMs + CLOCK_SKEW_MS;
  const mayRecur = constraints.some((constraint) => constraint?.type === 'payment.agent_recurrence');
  const unresolved = constraints.indexOf(undefined);
  const violations = [
    ...unless(
      unresolved < 0,
      `has a constraint that is unknown, malformed or withheld, at index ${unresolved}`,
      { isUnresolved: true },
    ),
    ...unless(
      !changed,
      `presets ${JSON.stringify(changed?.[0].slice(0, 40).toWellFormed())}, and the closed one differs`,
    ),
    ...constraints.flatMap((constraint) => (constraint ? violationsOf(constraint, closed, context) : [])),
    ...unless(mayRecur || context.usage.count === 0, 'is for one payment, and has been used'),
    ...(isDue
      ? []
      : [
          {
            message:
              "The closed AP2 mandate's execution_date is unreadable or yet to come, and Outlay pays at once.",
          },
        ]),
  ];
  return violations.slice(0, MAX_VIOLATIONS);
}

/** They are recorded, and a mandate may repeat a constraint a thousand times. */
const MAX_VIOLATIONS = 16;

/** What must still hold after the decision: for a hold's approval, and in the offline audit. */
export function boundsOf({ open, layers }: Ap2Chain): {
  budget?: Cents | undefined;
  maxOccurrences?: number | undefined;
  untilMs?: number | undefined;
} {
  const constraints = constraintsOf(open).filter((constraint) => !!constraint);
  const least = <Value extends number | bigint>(values: readonly Value[]): Value | undefined =>
    values.toSorted((a, b) => (a < b ? -1 : 1))[0];
  const recurrences = constraints.filter((constraint) => constraint.type === 'payment.agent_recurrence');
  return {
    budget: least(
      constraints.flatMap((each) => (each.type === 'payment.budget' ? [budgetCents(each.max)] : [])),
    ),
    maxOccurrences:
      recurrences.length === 0 ? 1 : least(recurrences.flatMap((each) => each.max_occurrences ?? [])),
    untilMs: least([
      ...layers.flatMap(({ exp }) => (typeof exp === 'number' ? Math.ceil(exp * 1_000) - 1 : [])),
      ...constraints.flatMap((each) =>
        each.type === 'payment.execution_date' ? (each.not_after?.toMs ?? []) : [],
      ),
    ]),
  };
}
