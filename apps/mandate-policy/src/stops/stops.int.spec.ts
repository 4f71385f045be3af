import { randomUUID } from 'node:crypto';
import { EventStore } from '#eventing';
import { describeIn, eventually, until } from '#testing';
import { startPolicy } from '../policy.fixture.js';
import { SweepService } from './sweep.service.js';

const BY = { id: 'key-admin', name: 'admin', role: 'admin' };

describeIn('postgres')('what the executor is told', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy.stop());

  const change = ({ id }, verb, body = {}) => policy.call('POST', `/v1/mandates/${id}/${verb}`, body);
  const stopOf = async ({ id }) => (await policy.call('GET', `/v1/payments/${id}`)).stop;
  const page = (position, eventId = null) =>
    policy.call('POST', '/internal/stops/page', { position, eventId });
  const eventsOf = ({ messages }) => messages.map((message) => JSON.parse(message).event);
  const record = (type, stream, data) =>
    policy.database.transaction((tx) => policy.replica.get(EventStore).record(tx, [{ type, stream, data }]));

  it('releases only what no other pause holds, and never what has ended', async () => {
    const root = await policy.register();
    const openTask = (task) => policy.call('POST', `/v1/mandates/${root.id}/tasks`, { task });
    const [paused, revoked] = [await openTask('paused'), await openTask('revoked')];
    const payments = [];
    for (const mandate of [root, paused, revoked]) payments.push(await policy.propose(mandate, '2.00'));
    await change(paused, 'pause');
    expect((await change(root, 'pause')).waiting).toEqual({
      count: 3,
      totals: [{ currency: 'EUR', amount: '6.00' }],
    });
    await change(revoked, 'revoke');
    await policy.call('POST', '/v1/freeze', {});
    expect((await policy.call('POST', '/v1/unfreeze', {})).lifted.count).toBe(0);
    expect((await change(root, 'resume')).lifted).toMatchObject({ waiting: 'release', count: 1 });
    expect(await Promise.all(payments.map(stopOf))).toMatchObject([
      undefined,
      { effect: 'wait', cause: 'pause' },
      { effect: 'end', cause: 'revocation' },
    ]);
    expect((await policy.call('GET', '/v1/payments?waiting=true')).items).toMatchObject([
      { id: payments[1].id },
    ]);
    expect((await change(paused, 'resume', { waiting: 'drop' })).lifted).toMatchObject({ count: 1 });
    expect(await stopOf(payments[1])).toMatchObject({ effect: 'end', cause: 'drop' });
  });

  it('makes the payments wait when a late outcome pauses their mandate', async () => {
    const mandate = await policy.register({ maxTotal: '50.00' });
    const freed = await policy.propose(mandate, '40.00');
    await policy.report(freed, mandate.id, 'failed');
    const unsent = await policy.propose(mandate, '39.00');
    await policy.report(freed, mandate.id, 'paid');
    expect(await stopOf(unsent)).toMatchObject({ effect: 'wait', by: { role: 'system' } });
  });

  it('stops every payment that races the revocation of its key', async () => {
    const mandate = await policy.register({ maxTotal: '9000.00' });
    for (let round = 0; round < 10; round++) {
      const key = { id: `key-${randomUUID()}`, name: 'buyer', role: 'agent' };
      const spend = async () => {
        while (await policy.propose(mandate, '1.00', {}, key));
      };
      await policy.propose(mandate, '1.00', {}, key);
      const notice = { revokedKeyId: key.id, revokedAt: new Date().toISOString(), keyIds: [key.id] };
      await Promise.all([spend(), spend(), spend(), policy.call('POST', '/internal/revocations', notice)]);
      const { items } = await policy.call('GET', `/v1/payments?keyId=${key.id}&limit=500`);
      expect(items.filter(({ stop }) => stop?.cause !== 'key_revocation')).toEqual([]);
    }
  });

  it('sweeps the payments under stops that named none, and those that wait under no pause', async () => {
    const mandates = [await policy.register(), await policy.register(), await policy.register()];
    const payments = await Promise.all(mandates.map((mandate) => policy.propose(mandate, '3.00')));
    await change(mandates[2], 'pause');
    for (const [nth, type] of ['mandate.paused', 'mandate.revoked', 'mandate.resumed'].entries())
      await record(type, mandates[nth].id, { mandateId: mandates[nth].id, rootId: mandates[nth].id, by: BY });
    await new SweepService(policy.database, policy.replica.get(EventStore), { onChange() {} }).done();
    expect(await Promise.all(payments.map(stopOf))).toMatchObject([
      { effect: 'wait', cause: 'pause' },
      { effect: 'end', cause: 'revocation' },
      { effect: 'end', cause: 'drop' },
    ]);
  });

  it('pages the stream without a gap, starts over from a cursor that it does not know, and ends at the outbox', async () => {
    const paymentIds = Array.from({ length: 1_000 }, () => `pay-${randomUUID().slice(0, 26)}`);
    for (let nth = 0; nth < 20; nth++)
      await record('sending.lapsed', 'deployment', { paymentIds, message: '' });
    await until(async () => (await policy.database.query('SELECT FROM outbox')).length === 0);
    const first = await page(0);
    const cut = eventsOf(first).at(-1);
    const second = await page(cut.streamposition, cut.id);
    expect([first.isComplete, second.isComplete]).toEqual([false, true]);
    const events = [...eventsOf(first), ...eventsOf(second)];
    expect(events.map(({ streamposition }) => streamposition)).toEqual(events.map((_, nth) => nth + 1));
    expect(await page(cut.streamposition, randomUUID())).toEqual(first);

    const { streamposition, id } = events.at(-1);
    await until(() =>
      policy.database
        .query(`INSERT INTO leases VALUES ('relay', 'test', 'infinity') RETURNING 1`)
        .catch(() => false),
    );
    await record('sending.renewed', 'deployment', { paymentIds: [], deadline: new Date().toISOString() });
    expect(await page(streamposition, id)).toEqual({ messages: [], isComplete: true });
    await policy.call('POST', '/v1/freeze', {});
    expect(await page(streamposition, id)).toEqual({ messages: [], isComplete: false });
    await policy.database.query(`DELETE FROM leases WHERE name = 'relay'`);
    await eventually(async () => expect((await page(streamposition, id)).messages).toHaveLength(2));
  });

  it('is the same after a rebuild', async () => {
    const tables = () =>
      Promise.all(
        ['* FROM stops', '* FROM sending', 'id, deadline FROM payments'].map((rows) =>
          policy.database.query(`SELECT ${rows} ORDER BY 1`),
        ),
      );
    const before = await tables();
    await policy.rebuild();
    expect(await tables()).toEqual(before);
  });
});
