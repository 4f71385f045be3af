import type { FieldError, Rule, TaskRequest, TaskTerms, TermsInForce } from '#contracts';
import type { RuleCheck } from '../context.js';

/** The console shows an instant in the browser's zone, and the command as the API gives it. */
export type SpellInstant = (instant: string) => string;

/** All that Outlay does with one field of a mandate's terms. */
export interface Term<Value = unknown> {
  /** What is wrong with it, beyond what its schema says. */
  readonly check?: (terms: TermsInForce) => FieldError[];
  /** How it judges a proposal, by the rule that its breaches fall under. */
  readonly judge?: Partial<Record<Rule, RuleCheck>>;
  /** Where a task asks for more than its parent has. */
  readonly narrow?: (parent: TermsInForce, task: Omit<TaskRequest, 'task'>) => FieldError[];
  /** Its value for a task. Without this, that is what the task states, or else the parent's. */
  readonly inherit?: (parent: TermsInForce, task: TaskTerms) => Value;
  /** Its label and its text, in lines. Null if it has no entry of its own. */
  readonly words: [string, (terms: TermsInForce, spell: SpellInstant) => string | undefined] | null;
}

/** A term that a task may state. */
export type Narrowable = Required<Pick<Term, 'narrow'>>;
