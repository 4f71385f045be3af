import { DateTime } from 'luxon';
import { isScalar, parseAllDocuments, visit, type Document, type Scalar } from 'yaml';
import { AccountMapping, BudgetRequest, parseWith, Terms, type FieldError, type Parsed } from '#contracts';
import { budgetErrors, checkTerms, isTimeZone, newTermsErrors } from '#spending';
import { JsonError, parseStrictJson } from '#signing';
import { messageOf, UsageError } from './failure.js';
import { withoutPastedSpaces } from './pasted-spaces.js';

const TYPED_FIELDS = ['count', 'maxCount', 'requireEvidence', 'allowMemos', 'anyCapture'];

/** Reads terms from JSON or YAML, and checks them as the server will. */
export const parseTerms = (source: string, fileName: string): Terms => parse(source, fileName, readTerms);
export const parseNewTerms = (source: string, fileName: string): Terms =>
  parse(source, fileName, (value) => {
    const parsed = readTerms(value);
    const errors = parsed.ok ? newTermsErrors(parsed.value) : [];
    return errors.length > 0 ? { ok: false, errors } : parsed;
  });
export const parseBudget = (source: string, fileName: string): BudgetRequest =>
  parse(source, fileName, readBudget);
export const parseAccounts = (source: string, fileName: string): AccountMapping =>
  parse(source, fileName, (value) => parseWith(AccountMapping, value, 'the mapping'));

/** A document with any of a mandate's own fields is a mandate, however little else it has. */
export const parseTermsOrBudget = (source: string, fileName: string): Terms | BudgetRequest =>
  parse<Terms | BudgetRequest>(source, fileName, (value) =>
    Object.keys(value ?? {}).some((field) => field in Terms.shape && !(field in BudgetRequest.shape))
      ? readTerms(value)
      : readBudget(value),
  );

/** A day alone is its first or last moment in the zone, and a space may stand for the T. Anything else is left for the checks. */
export function instantOf<Value>(value: Value, edge: 'start' | 'end', timeZone: unknown): Value | string {
  if (typeof value !== 'string') return value;
  if (!/^\d{4}-\d\d-\d\d$/.test(value))
    return value.replace(/^(\d{4}-\d\d-\d\d) +([\d:.]+) *(?=[Z+-]|$)/, '$1T$2');
  const day = DateTime.fromISO(value, {
    zone: typeof timeZone === 'string' && isTimeZone(timeZone) ? timeZone : 'UTC',
  });
  return (edge === 'start' ? day : day.endOf('day')).toISO({ suppressMilliseconds: true }) ?? value;
}

function readTerms(value: unknown): Parsed<Terms> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return checkTerms(value);
  const { validFrom, validUntil, timeZone } = value as Record<string, unknown>;
  return checkTerms({
    ...value,
    validFrom: instantOf(validFrom, 'start', timeZone),
    validUntil: instantOf(validUntil, 'end', timeZone),
  });
}

function readBudget(value: unknown): Parsed<BudgetRequest> {
  const parsed = parseWith(BudgetRequest, value, 'the budget');
  const errors = parsed.ok ? budgetErrors(parsed.value) : [];
  return errors.length > 0 ? { ok: false, errors } : parsed;
}

function parse<Value>(source: string, fileName: string, check: (value: unknown) => Parsed<Value>): Value {
  const refuse = (errors: readonly FieldError[]): UsageError =>
    new UsageError(errors.map(({ field, message }) => `${fileName}: ${field} ${message}.`).join('\n'));
  // Text that is copied from a chat or a page may come with its code fence. The lines keep their numbers.
  const text = source.replace(/\r\n?/g, '\n').replace(/^```(?:ya?ml|json)? *$/gim, '');
  let value: unknown;
  try {
    // Going through JSON again applies the server's own limits on depth and characters.
    value = parseStrictJson(JSON.stringify(readDocument(text)));
  } catch (error) {
    throw refuse([
      { field: (error instanceof JsonError && error.field) || 'the file', message: messageOf(error) },
    ]);
  }
  const checked = check(value);
  if (!checked.ok) throw refuse(checked.errors);
  return checked.value;
}

/** YAML 1.2 takes in JSON, and with it the comments and trailing commas that people leave there. */
function readDocument(text: string): unknown {
  const isJson = /^\s*\{/.test(text.replace(/^\s*\/\/.*$/gm, ''));
  const source = withoutPastedSpaces(isJson ? text.replace(/^(\s*)\/\//gm, '$1#') : text);
  const documents = parseAllDocuments(source, { uniqueKeys: false, merge: true }).filter(
    ({ contents }) => contents !== null && !(isScalar(contents) && contents.value === null),
  );
  const [document] = documents;
  if (!document) throw new Error('is empty');
  if (documents.length > 1) throw new Error('holds several documents; keep one mandate in a file');
  const [problem] = [...document.errors, ...document.warnings];
  if (problem)
    throw new Error(
      `is not ${isJson ? 'JSON' : 'YAML'}: ${problem.message.split('\n')[0]?.replace(/:$/, '')}`,
    );
  refuseDuplicateKeys(document, source);
  keepScalarsAsWritten(document);
  return document.toJS({ maxAliasCount: 100 });
}

function refuseDuplicateKeys(document: Document, source: string): void {
  visit(document, {
    Map(_key, map) {
      const seen = new Set<string>();
      for (const key of map.items.map((pair) => pair.key as Scalar)) {
        const name = String(key.source ?? key.value);
        const line = source.slice(0, key.range?.[0]).split('\n').length;
        if (seen.has(name)) throw new JsonError(`is given twice, again on line ${line}; keep one`, name);
        seen.add(name);
      }
    },
  });
}

/** An unquoted 40.10 or 007 is taken as the text that was typed, and so never becomes a float. */
function keepScalarsAsWritten(document: Document): void {
  visit(document, {
    Pair(_key, { key, value }) {
      if (!isScalar(key) || !TYPED_FIELDS.includes(String(key.value))) return undefined;
      if (isScalar(value) && value.type === 'PLAIN' && /^(yes|no)$/i.test(String(value.value)))
        value.value = /^y/i.test(String(value.value));
      return visit.SKIP;
    },
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'number' || typeof scalar.value === 'boolean') scalar.value = scalar.source;
    },
  });
}
