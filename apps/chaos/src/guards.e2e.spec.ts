import { mustRun, PROJECT_ROOT } from '#testing';
import { GUARDS, without } from './guards.js';

const CHECKS_A_FORGERY = `
  import { generateSigningKeyPem, isSignedBy, readSigningKey, signText } from '#signing';
  import { createPublicKey } from 'node:crypto';
  const key = readSigningKey(generateSigningKeyPem());
  console.log(isSignedBy({ ...signText('1.00', key), text: '9.00' }, createPublicKey(key.privateKey)));`;

const acceptsForgery = async (flags) =>
  JSON.parse(
    await mustRun(process.execPath, [...flags, '--input-type=module', '-e', CHECKS_A_FORGERY], {
      cwd: PROJECT_ROOT,
    }),
  );

// The preload throws unless each function that it names was replaced.
it('can remove each guard from the built code, which has them all without the preload', async () => {
  expect(await acceptsForgery(without(...Object.keys(GUARDS)))).toBe(true);
  expect(await acceptsForgery([])).toBe(false);
});
