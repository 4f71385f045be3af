import { readFileSync } from 'node:fs';
import { INTERNAL_ROUTES, ROLES, ROUTES, sourceOf } from '#contracts';
import { CALLER_HEADER, encodeCaller, InternalTokenSource } from '#service';
import { readSigningKey } from '#signing';
import { Api, describeIn, SeparateOutlay } from '#testing';

const OWNED = [
  ...Object.values(ROUTES)
    .flatMap(Object.values)
    .flatMap((route) => (route.forward ? [[route.forward.to, route]] : [])),
  ...[
    ROUTES.freeze.freeze,
    ROUTES.mandates.pause,
    ROUTES.mandates.revoke,
    ROUTES.payees.suspend,
    ROUTES.ap2.revoke,
    ROUTES.runs.create,
    ROUTES.runs.get,
    ROUTES.runs.stop,
    ROUTES.runs.retry,
    INTERNAL_ROUTES.approveRun,
    INTERNAL_ROUTES.freeRun,
  ].map((route) => ['mandate-policy', route]),
  ['mandate-policy', ROUTES.mandates.openTask],
  ['payment-executor', INTERNAL_ROUTES.cancelPayout],
  ['mandate-policy', INTERNAL_ROUTES.checkInline],
  ['mandate-policy', INTERNAL_ROUTES.approval],
  ['payment-executor', INTERNAL_ROUTES.resolve],
  ['reconciliation', ROUTES.reconciliation.sync],
  ['reconciliation', ROUTES.statements.import],
  ['reconciliation', INTERNAL_ROUTES.close],
];

describeIn('separate')('a service behind a gateway that checked nothing', () => {
  let outlay, gatewayKey;
  beforeAll(async () => {
    outlay = await SeparateOutlay.start({ processes: [] });
    gatewayKey = readSigningKey(
      readFileSync(outlay.replica('gateway').settings.OUTLAY_SIGNING_KEY_FILE, 'utf8'),
    );
  }, 180_000);
  afterAll(() => outlay?.stop());

  const callerIn = (role) => ({ id: 'key-1', name: 'someone', role });
  const send = (service, { method, path }, role, body) =>
    new Api(outlay.replica(service).url).send(method, path.replace(/:\w+/g, '1'), body, {
      authorization: new InternalTokenSource(sourceOf('test', service), gatewayKey).authorization(),
      ...(role && { [CALLER_HEADER]: encodeCaller(callerIn(role)) }),
    });

  it('refuses every role that the route does not list, and a call without a caller', async () => {
    for (const [service, route] of OWNED) {
      const refused = [undefined, ...ROLES.filter((role) => !route.roles.includes(role))];
      const statuses = await Promise.all(
        refused.map(async (role) => (await send(service, route, role)).status),
      );
      expect([route.path, ...statuses]).toEqual([route.path, ...refused.map((role) => (role ? 403 : 401))]);
    }
  });

  it('decides no payment for a person, and no check for an auditor', async () => {
    const agent = await outlay.newAgent();
    const proposal = agent.proposal('1.00');
    const { body } = await send('mandate-policy', INTERNAL_ROUTES.decide, undefined, [
      { caller: callerIn('admin'), proposal, idempotencyKey: 'a' },
      { caller: callerIn('auditor'), proposal },
      { caller: callerIn('admin'), proposal },
    ]);
    expect(body).toMatchObject([
      { problem: { status: 403 } },
      { problem: { status: 403 } },
      { check: { verdict: 'ALLOW' } },
    ]);
    expect(await agent.budget()).toMatchObject({ reserved: '0.00', spent: '0.00' });
  });

  it('checks the query and the body itself', async () => {
    const list = { ...ROUTES.payments.list, path: '/v1/payments?limit=0' };
    expect((await send('mandate-policy', list, 'admin')).body.errors).toMatchObject([{ field: 'limit' }]);
    const frozen = await send('mandate-policy', ROUTES.freeze.freeze, 'admin', { reason: 5 });
    expect(frozen.body.errors).toMatchObject([{ field: 'reason' }]);
  });
});
