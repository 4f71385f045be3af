import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { Agent, Ap2Wallet, eventually, officeTerms, SeparateOutlay, until } from '#testing';
import { get, getAll, paidAndMatched, post, type Subject } from '../subject.fixture.js';

export const keys: Subject = async ({ outlay }) => {
  const callers = await Promise.all(
    ['admin', 'approver', 'auditor', 'finance', 'agent', 'approver', 'auditor'].map((role) =>
      outlay.keyFor(role),
    ),
  );
  const ids = await Promise.all(callers.map(async (caller) => (await caller.must('GET', '/v1/me')).id));
  await post(outlay, `/v1/keys/${ids[5]}/revoke`);
  await post(outlay, `/v1/keys/${ids[6]}/expire`, { expiresAt: '2100-01-01T00:00:00Z' });
  await until(async () => (await callers[5].get('/v1/me')).status === 401);
  return {
    read: async () => ({
      callers: await Promise.all(
        callers.map(async (caller) => {
          const { status, body } = await caller.get('/v1/me');
          return status === 200 ? body : status;
        }),
      ),
      lists: await getAll(outlay, ['/v1/keys?limit=500', '/.well-known/jwks.json']),
    }),
  };
};

export const issuers: Subject = async ({ outlay, release }) => {
  const deployment = outlay instanceof SeparateOutlay ? 'test' : 'local';
  const signedBy = async (name, algorithm) => {
    const [keyFile, termsFile] = [join(outlay.folder, `${name}.key`), join(outlay.folder, `${name}.json`)];
    const { publicKey } = JSON.parse(
      await release.mustRun(['keygen', '--algorithm', algorithm, '--out', keyFile, '--json']),
    );
    writeFileSync(termsFile, JSON.stringify(officeTerms(`${name}-buyer`)));
    const jws = await release.mustRun([
      'mandate',
      'sign',
      termsFile,
      '--key',
      keyFile,
      '--deployment',
      deployment,
    ]);
    return { issuer: await post(outlay, '/v1/issuers', { name, publicKey }), jws: jws.trim() };
  };
  const [retired, trusted] = await Promise.all([signedBy('treasury', 'EdDSA'), signedBy('board', 'ES256')]);
  const mandate = await post(outlay, '/v1/mandates', { jws: retired.jws });
  await post(outlay, `/v1/issuers/${retired.issuer.id}/retire`);
  const agent = new Agent(await outlay.keyFor('agent', 'treasury-buyer'), mandate);
  const paths = ['/v1/issuers', `/v1/mandates/${mandate.id}`, '/.well-known/jwks.json'];
  return {
    read: () => getAll(outlay, paths),
    async finish() {
      await paidAndMatched(outlay, (await agent.pay('1.00')).body);
      expect(await post(outlay, '/v1/mandates', { jws: trusted.jws })).toMatchObject({
        issuer: 'board',
        status: 'active',
      });
    },
    async useNewFeatures() {
      const wallet = new Ap2Wallet(deployment);
      await post(outlay, '/v1/issuers', { name: 'user', publicKey: wallet.publicKey });
      const terms = { requireAp2: { issuers: ['user'] }, allowMemos: true, supersedes: mandate.id };
      const amended = new Agent(
        agent.api,
        await post(outlay, '/v1/mandates', officeTerms('treasury-buyer', terms)),
      );
      const open = wallet.open([{ type: 'payment.agent_recurrence', frequency: 'ON_DEMAND' }]);
      const proposal = { ap2: wallet.close(open), memo: 'Thank you' };
      const { id, openMandateId } = await paidAndMatched(outlay, (await amended.pay('6.40', proposal)).body);
      expect((await amended.pay('6.40', proposal)).body.reason).toBe('ap2_replayed');
      expect(await amended.budget()).toMatchObject({ spent: '7.40' });

      const { receipt } = await get(outlay, `/v1/payments/${id}/ap2-receipt`);
      const { payload } = await jwtVerify(
        receipt,
        createLocalJWKSet(await get(outlay, '/.well-known/jwks.json')),
      );
      expect(payload).toMatchObject({ status: 'Success', payment_id: id });
      await post(outlay, `/v1/ap2/mandates/${openMandateId}/revoke`);
      expect((await amended.pay('6.40', { ap2: wallet.close(open) })).body.reason).toBe('ap2_invalid');
      // So that a recovery must bring back the open mandate's totals and its revocation.
      paths.push(`/v1/ap2/mandates/${openMandateId}`);
    },
  };
};

export const receivers: Subject = async ({ outlay, inbox }) => {
  const register = (name, changes) =>
    post(outlay, '/v1/notifications/receivers', {
      name,
      url: `http://${inbox.host}/${name}`,
      kinds: ['hold'],
      ...changes,
    });
  const desk = await register('desk');
  const chat = await register('chat', { format: 'slack' });
  await post(outlay, `/v1/notifications/receivers/${(await register('former')).id}/remove`);
  // Release 1 also lists a delivery that was queued for `former` during its removal, and that stays pending.
  const deliveries = (filter = '') =>
    [desk, chat].map(({ id }) => `/v1/notifications/deliveries?limit=500&receiverId=${id}${filter}`);
  const agent = await outlay.newAgent({ approvalAbove: '1.00' });
  const noticeOfHold = async (amount) => {
    const { id } = (await agent.pay(amount)).body;
    return {
      id,
      ...(await until(() => inbox.received.find(({ path, body }) => path === '/desk' && body.includes(id)))),
    };
  };
  await noticeOfHold('2.00');
  return {
    notInEvents: true,
    read: () => getAll(outlay, ['/v1/notifications/receivers', ...deliveries()]),
    async finish() {
      const { id, headers, body } = await noticeOfHold('3.00');
      const signature = createHmac('sha256', Buffer.from(desk.secret.replace('whsec_', ''), 'base64'))
        .update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
        .digest('base64');
      expect(headers['webhook-signature']).toBe(`v1,${signature}`);
      for (const pending of deliveries('&status=pending'))
        await eventually(async () => expect((await get(outlay, pending)).items).toEqual([]));
      const notices = inbox.received.map((each) => `${each.path} ${each.body}`);
      expect(notices).toEqual([...new Set(notices)]);
      const told = inbox.received.filter((each) => each.body.includes(id)).map(({ path }) => path);
      expect(told.sort()).toEqual(['/chat', '/desk']);
    },
  };
};
