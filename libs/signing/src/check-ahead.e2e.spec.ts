import { availableParallelism } from 'node:os';
import {
  checkAhead,
  generateSigningKeyPem,
  isSignedBy,
  readPublicKey,
  readSigningKey,
  signText,
} from './index.js';
import { confirmed } from './signature.js';

describe('signatures that are checked ahead', () => {
  const [key, other] = [readSigningKey(generateSigningKeyPem()), readSigningKey(generateSigningKeyPem())];
  const publicKey = readPublicKey(key.publicJwk);
  const keyOf = (kid: string) => (kid === key.kid ? publicKey : undefined);
  const spoilers = [
    (signed) => ({ ...signed, text: `${signed.text} ` }),
    (signed) => ({ ...signed, signature: `${signed.signature}=` }),
    (signed) => ({ ...signText(signed.text, other), kid: key.kid }),
    (signed) => signText(signed.text, other),
  ];

  it('confirms each honest text and no other, in calls that overlap', async () => {
    const isHonest = (nth: number) => nth % 7 !== 0;
    const texts = Array.from({ length: 400 }, (_, nth) => {
      const signed = signText(`{"nth":${nth},"sign":"€ 😀"}`, key);
      return isHonest(nth) ? signed : spoilers[nth % spoilers.length](signed);
    });
    await Promise.all(
      [0, 50, 100, 150, 200, 250, 300, 350].map((from) => checkAhead(texts.slice(from, from + 50), keyOf)),
    );
    const hasThreads = availableParallelism() > 1;
    expect(texts.map((signed) => confirmed.has(signed))).toEqual(
      texts.map((_, nth) => hasThreads && isHonest(nth)),
    );
    expect(texts.map((signed) => isSignedBy(signed, publicKey))).toEqual(
      texts.map((_, nth) => isHonest(nth)),
    );
    expect(isSignedBy(texts[1], readPublicKey(other.publicJwk))).toBe(false);
  });
});
