import canonicalize from 'canonicalize';

/** RFC 8785 text. Undefined members are left out; NaN, infinities and lone surrogates throw. */
export function canonicalJson(value: unknown): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError('JSON cannot carry undefined');
  return text;
}
