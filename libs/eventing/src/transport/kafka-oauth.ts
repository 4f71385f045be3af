import type { Mechanism } from 'kafkajs';

const LENGTH_BYTES = 4;

/** RFC 7628's first message, after its length. */
function greeting(token: string, extensions: Readonly<Record<string, string>>): Buffer {
  const fields = Object.entries({ auth: `Bearer ${token}`, ...extensions }).map(
    ([name, value]) => `${name}=${value}\x01`,
  );
  const text = Buffer.from(`n,,\x01${fields.join('')}\x01`);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeInt32BE(text.length);
  return Buffer.concat([length, text]);
}

/** A broker refuses a token by answering with a reason. kafkajs's own OAUTHBEARER never reads that, and fails later with no cause. */
export function oauthBearer(
  token: () => string | Promise<string>,
  extensions: Readonly<Record<string, string>> = {},
): Mechanism {
  return {
    mechanism: 'oauthbearer',
    authenticationProvider: ({ saslAuthenticate }) => ({
      async authenticate() {
        const message = greeting(await token(), extensions);
        const reason = await saslAuthenticate({
          request: { encode: () => message },
          response: { decode: (bytes) => bytes.subarray(LENGTH_BYTES), parse: (bytes) => bytes.toString() },
        });
        if (reason) throw new Error(`The broker refused the OAuth token: ${reason}`);
      },
    }),
  };
}
