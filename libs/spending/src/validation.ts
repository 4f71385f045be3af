import {
  parseWith,
  Terms,
  type BudgetRequest,
  type ExpectedTerms,
  type FieldError,
  type Parsed,
  type TaskRequest,
  type TaskTerms,
  type TermsInForce,
} from '#contracts';
import { TERMS } from './terms/all.js';
import { currency } from './terms/currency.js';
import { limitErrors, timeZone } from './terms/limits.js';
import type { Term } from './terms/term.js';
import { amountErrors, errorIf } from './terms/values.js';

/** Terms travel in an event twice, as JSON and as a JWS, and an event must fit in one Kafka message. */
export const MAX_TERMS_BYTES = 256 * 1024;

const sizeErrors = (terms: Terms): FieldError[] =>
  errorIf(
    Buffer.byteLength(JSON.stringify(terms)) > MAX_TERMS_BYTES,
    'terms',
    `must be at most ${MAX_TERMS_BYTES} bytes`,
  );

/** Reads a root mandate's terms. An unknown field is an error, so that a misspelt cap does not become no cap. */
export function checkTerms(input: unknown): Parsed<Terms> {
  const { payees, payeeGroups } = (input ?? {}) as Record<string, unknown>;
  const parsed = parseWith(
    Terms,
    payeeGroups ? { ...(input as object), payees: payees ?? [] } : input,
    'terms',
  );
  if (!parsed.ok) return parsed;
  const errors = [
    ...sizeErrors(parsed.value),
    ...Object.values(TERMS).flatMap(({ check }) => check?.(parsed.value) ?? []),
  ];
  return errors.length > 0 ? { ok: false, errors } : parsed;
}

/** The terms in force for a task: what it states, and its parent's for the rest. */
export function inherit(parent: TermsInForce, task: TaskTerms): TermsInForce {
  const terms: Record<string, unknown> = { ...parent, ...task };
  for (const [field, term] of Object.entries(TERMS))
    if (term.inherit) terms[field] = term.inherit(parent, task);
  return Object.fromEntries(Object.entries(terms).filter(([, value]) => value !== undefined)) as TermsInForce;
}

/** Ancestors' rules apply to a task anyway. Refusing wider terms tells the agent that it would not get them. */
export function narrowingErrors(parent: TermsInForce, { task: _name, ...task }: TaskRequest): FieldError[] {
  const widened = Object.values(TERMS).flatMap(({ narrow }) => narrow?.(parent, task) ?? []);
  if (widened.length > 0) return widened;
  const terms = inherit(parent, task);
  // A task only picks from its parent's currency and payees, which passed the checks of the release that stored them.
  const { currency: _currency, payees: _payees, ...stated } = TERMS;
  return Object.values<Term>(stated).flatMap(({ narrow, check }) => (narrow && check?.(terms)) ?? []);
}

export const budgetErrors = (budget: BudgetRequest): FieldError[] => [
  ...currency.check(budget),
  ...timeZone.check(budget),
  ...limitErrors(budget),
];

export const expectedBoundErrors = (
  bounds: Pick<ExpectedTerms, 'currency' | 'maxPerPayment' | 'limits'>,
): FieldError[] => [
  ...currency.check(bounds),
  ...amountErrors(bounds.maxPerPayment, 'maxPerPayment', bounds.currency),
  ...limitErrors(bounds, true),
];
