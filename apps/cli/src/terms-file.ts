import { isScalar, parseAllDocuments, visit, type Document, type Scalar } from 'yaml';
import type { FieldError, Terms } from '#contracts';
import { checkTerms } from '#mandate-rules';
import { JsonError, parseStrictJson } from '#signing';
import { messageOf, UsageError } from './failure.js';

const TYPED_FIELDS = ['maxCount', 'requireEvidence', 'anyCapture'];

/** Reads terms from JSON or YAML, and checks them as the server will. */
export function parseTerms(source: string, fileName: string): Terms {
  const refuse = (errors: readonly FieldError[]): UsageError =>
    new UsageError(errors.map(({ field, message }) => `${fileName}: ${field} ${message}.`).join('\n'));
  const text = source.replace(/\r\n?/g, '\n');
  let value: unknown;
  try {
    // Going through JSON again applies the server's own limits on depth and characters.
    value = parseStrictJson(JSON.stringify(readDocument(text)));
  } catch (error) {
    throw refuse([
      { field: (error instanceof JsonError && error.field) || 'the file', message: messageOf(error) },
    ]);
  }
  const checked = checkTerms(value);
  if (!checked.ok) throw refuse(checked.errors);
  return checked.value;
}

/** YAML 1.2 takes in JSON, and with it the comments and trailing commas that people leave there. */
function readDocument(text: string): unknown {
  const isJson = /^\s*\{/.test(text.replace(/^\s*\/\/.*$/gm, ''));
  const source = isJson ? text.replace(/^(\s*)\/\//gm, '$1#') : text;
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
