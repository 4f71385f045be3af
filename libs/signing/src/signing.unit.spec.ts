import { compactVerify, importJWK } from 'jose';
import {
  fromCompactJws,
  generateSigningKeyPem,
  isSignedBy,
  parseStrictJson,
  readPublicKey,
  readSigningKey,
  signText,
  toCompactJws,
} from './index.js';

describe('signatures', () => {
  const key = readSigningKey(generateSigningKeyPem());
  const signed = signText('{"café":1.10}', key);

  it('are a JWS that another library accepts', async () => {
    const { payload } = await compactVerify(toCompactJws(signed), await importJWK(key.publicJwk, 'EdDSA'));
    expect(Buffer.from(payload).toString()).toBe(signed.text);
    expect(fromCompactJws(toCompactJws(signed))).toEqual(signed);
  });

  it('hold for the exact text and one spelling only', () => {
    const changes = [{}, { text: '{"café":1.1}' }, { kid: 'other' }, { signature: `${signed.signature}=` }];
    expect(
      changes.map((change) => isSignedBy({ ...signed, ...change }, readPublicKey(key.publicJwk))),
    ).toEqual([true, false, false, false]);
  });
});

describe('strict JSON', () => {
  it.each([
    ['{"a":1,"a":2}', 'a', 'twice'],
    ['{"p":[{"x":1},{"id":1,"\\u0069d":2}]}', 'p[1].id', 'twice'],
    ['{"reasoning":"a\\u0000"}', 'reasoning', 'NUL'],
    ['{"e":[{"text":"\\ud800"}]}', 'e[0].text', 'surrogate'],
    ['['.repeat(17) + ']'.repeat(17), undefined, 'nested'],
    ['{"a":', undefined, 'not JSON'],
  ])('refuses %s', (text, field, cause) => {
    expect(() => parseStrictJson(text)).toThrow(
      expect.objectContaining({ field, message: expect.stringContaining(cause) }),
    );
  });

  it('takes a byte-order mark, escapes, and one key in different objects', () => {
    expect(parseStrictJson('\ufeff{"a":"\\\\","b":{"a":"\\"a\\":{"},"c":[{},"a","a"]}')).toEqual({
      a: '\\',
      b: { a: '"a":{' },
      c: [{}, 'a', 'a'],
    });
  });
});
