import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { Agent, describeIn, eventually, officeTerms, SingleProcessOutlay, TEST_POSTGRES } from '#testing';

const ISSUER = 'https://issuer.example';
const ruleFor = (name) => ({ claim: 'sub', value: `pod:${name}`, role: 'agent', name });

describeIn('postgres')('keys', () => {
  let outlay: SingleProcessOutlay;
  let signer;

  beforeAll(async () => {
    signer = await generateKeyPair('ES256');
    outlay = await SingleProcessOutlay.start(TEST_POSTGRES, {
      OUTLAY_OIDC_ISSUER: ISSUER,
      OUTLAY_OIDC_AUDIENCE: 'outlay',
      OUTLAY_OIDC_JWKS: JSON.stringify({ keys: [await exportJWK(signer.publicKey)] }),
      OUTLAY_OIDC_ROLES: JSON.stringify([ruleFor('leaver'), ruleFor('stayer')]),
    });
  });
  afterAll(() => outlay?.stop());

  async function taskByToken(name) {
    const token = await new SignJWT({ iss: ISSUER, aud: 'outlay', sub: `pod:${name}` })
      .setExpirationTime('1m')
      .setProtectedHeader({ alg: 'ES256' })
      .sign(signer.privateKey);
    const mandate = await outlay.admin.must('POST', '/v1/mandates', officeTerms(name));
    return new Agent(outlay.admin.withKey(token), mandate).openTask();
  }

  it('lets no later expiry overtake "expire now"', async () => {
    for (let round = 0; round < 15; round++) {
      const key = await outlay.keyFor('auditor');
      const path = `/v1/keys/${(await key.must('GET', '/v1/me')).id}/expire`;
      const order = [{}, { expiresAt: '2099-01-01T00:00:00Z' }];
      const answers = await Promise.all(
        (round % 2 ? order : order.toReversed()).map((body) => outlay.admin.post(path, body)),
      );
      expect(answers.map(({ status }) => status)).toContain(200);
      expect((await key.get('/v1/me')).status).toBe(401);
    }
  });

  it("shows a task's key its own denial for an unknown mandate, and not its sibling's", async () => {
    const agent = await outlay.newAgent();
    const [task, sibling] = [await agent.openTask(), await agent.openTask({ task: 'other' })];
    for (const mandateId of ['mnd-unknown', agent.mandate.id, sibling.mandate.id]) {
      const { body } = await task.pay('1.00', { mandateId });
      expect(body).toMatchObject({ rule: 'mandate', reason: 'unknown' });
      for (const path of [
        `/v1/payments/${body.id}`,
        `/v1/payments/${body.id}/text`,
        `/v1/trace/${body.id}`,
      ]) {
        await eventually(async () => expect((await task.api.get(path)).status).toBe(200));
        expect((await sibling.api.get(path)).status).toBe(404);
      }
    }
  });

  it("ends a task's key when its opener's rule or first admin key is gone, and a token's after a day", async () => {
    const [leaver, stayer] = [await taskByToken('leaver'), await taskByToken('stayer')];
    const nested = await leaver.openTask();
    const adminsTask = await new Agent(outlay.admin, (await outlay.newAgent()).mandate).openTask();
    const { items } = await outlay.admin.must('GET', '/v1/keys?name=stayer');
    expect((Date.parse(items[0].expiresAt) - Date.now()) / 3_600_000).toBeCloseTo(24, 1);

    outlay.process.options.env.OUTLAY_OIDC_ROLES = JSON.stringify([ruleFor('stayer')]);
    await outlay.crashAndRestart();
    for (const task of [leaver, nested])
      expect((await task.pay('1.00')).body).toMatchObject({
        status: 401,
        detail: expect.stringContaining('no longer has access'),
      });
    for (const task of [stayer, adminsTask]) expect((await task.pay('1.00')).status).toBe(201);

    outlay.process.options.env.OUTLAY_ADMIN_KEY_HASH = 'a'.repeat(64);
    outlay.process.options.env.OUTLAY_OIDC_TASK_KEY_SECONDS = '1';
    await outlay.crashAndRestart();
    expect((await stayer.pay('1.00')).body.detail).toContain('expired');
    expect((await adminsTask.pay('1.00')).body.detail).toContain('no longer has access');
  });
});
