import type { FieldError } from '#contracts';

/** What the API tells a program to do, as a person at a form would do it. */
const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/Give dateOrder \(dmy or mdy\).*/, 'Choose whether the day or the month comes first.'],
  [/as dateOrder says\. Leave dateOrder out, or correct it\./, 'in the order chosen here. Choose another.'],
  [/Give timeZone/, 'Choose the time zone'],
  [/Send the same request again in/, 'Try again in'],
  [/Send that as the reference, or none/, 'Enter that id, or none'],
  [/must have maxAmount, maxCount or both/, 'needs a most spent, a most payments or both'],
  [/must have either period or rolling/, 'needs a period, unless it counts each payee or capture'],
  [/must have either captures or anyCapture: true/, 'needs capture ids, or a tick at "Any capture"'],
  [/must be an IANA zone/, 'must be a time zone'],
  [/must have at most 0 decimals/, 'must have no decimals'],
  [
    /supersedes names a mandate that was amended already\. Amend \S+/,
    'Someone else has amended this mandate meanwhile. Amend the version in force.',
  ],
  [/supersedes names a revoked mandate/, 'This mandate has been revoked'],
  [
    /belongs to man-\w+\. To amend that mandate, give its id as supersedes/,
    'belongs to a live mandate. Amend that one, or choose another name',
  ],
  [/ \(in a URL, write \+ as %2B\)/, ''],
  [/ GET \/v1\/\S+ lists them\./, ''],
];

export const inPlainWords = (message: string): string =>
  PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), message).replace(
    /\b(verified_zero|not_verified|accounted_for|out_of_register)\b/g,
    (name) => `"${name.replaceAll('_', ' ')}"`,
  );

/** A form's labels, by the API's name for each field. */
export type Labels = ReadonlyMap<string, string>;

/** The field itself, or the nearest one that holds it: `audiences` for `audiences[2]`. */
export function fieldFor(path: string, labels: Labels): string | undefined {
  if (labels.has(path)) return path;
  const outer = path.replace(/(\[\d+\]|\.\w+)$/, '');
  return outer === path ? undefined : fieldFor(outer, labels);
}

/** A sentence to stand under the field, in which other fields go by their labels. */
export function sentenceFor({ message }: FieldError, labels: Labels, subject: string = 'This'): string {
  const text = inPlainWords(message).replace(/\b[a-z]+[A-Z]\w*/g, (name) =>
    labels.has(name) ? `"${labels.get(name)}"` : name,
  );
  return /^[A-Z]/.test(text) ? text : `${subject} ${text}.`;
}
