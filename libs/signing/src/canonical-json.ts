import { configure } from 'safe-stable-stringify';

/** It sorts keys by UTF-16 code units and spells values as `JSON.stringify` does, which is what RFC 8785 asks. */
const stringify = configure({ strict: true });
const LONE_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

/** RFC 8785 text. Undefined members are left out; NaN, infinities and lone surrogates throw. */
export function canonicalJson(value: unknown): string {
  const text = stringify(value);
  if (text === undefined) throw new TypeError('JSON cannot carry undefined');
  if (text.includes('\\ud') && LONE_SURROGATE.test(text))
    throw new TypeError('JSON cannot carry a lone surrogate');
  return text;
}
