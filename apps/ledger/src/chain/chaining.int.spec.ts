import type { ConsistencyProof } from '#contracts';
import * as proofs from '#ledger-proofs';
import { describeWith, eventually, queryOnce, TEST_POSTGRES } from '#testing';
import {
  History,
  KEYS,
  LEDGER_KEYS,
  newKey,
  pemOf,
  trusting,
  verifierOf,
  verify,
  withOtherTime,
  withTestLedger,
} from '../ledger.fixture.js';

describeWith({ Postgres: TEST_POSTGRES })('chaining', () => {
  it(
    'makes one chain when three replicas append to an empty ledger at once',
    withTestLedger(async (ledger) => {
      const history = new History().register({ maxTotal: '1000.00' });
      await Promise.all(['a', 'b', 'c'].map((reader) => ledger.start(reader)));
      for (let round = 0; round < 20; round++) {
        for (let payment = 0; payment < 10; payment++) history.pay(`P${round}-${payment}`, '1.00');
        await (round % 10 === 9
          ? ledger.chain(history.events.splice(0))
          : ledger.publish(history.events.splice(0)));
        // A reader that began at offset 0 after the others had gone on would pass for a rewound group.
        if (round === 0)
          await eventually(async () =>
            expect(await ledger.superuser.query('SELECT FROM bus.offsets')).toHaveLength(6),
          );
      }
      await eventually(async () => expect(await ledger.verify()).toMatchObject({ faults: [], records: 604 }));
      expect(await verify(await ledger.export())).toMatchObject({ faults: [], records: 604, pending: [] });
      expect(await ledger.alerts()).toEqual([]);
    }),
  );

  it(
    'chains each event of a large batch once, and no forgery that comes first with its id',
    withTestLedger(async (ledger) => {
      const history = new History().register({ maxTotal: '1000.00' });
      for (let payment = 0; payment < 100; payment++) history.pay(`P${payment}`, '1.00');
      const forgeries = history.events
        .slice(-3)
        .map((signed) => ({ ...signed, text: withOtherTime(signed.text) }));
      await ledger.publish([...history.events.slice(0, 200), ...forgeries, ...history.events]);
      await (await ledger.start()).chain(history.events);
      expect(await ledger.verify()).toMatchObject({ faults: [], records: 304 });
      expect(await ledger.superuser.query('SELECT FROM dead_letters')).toHaveLength(3);
    }),
  );

  it(
    'keeps awkward JSON and unknown types exactly, and an outcome that comes before its decision',
    withTestLedger(async (ledger) => {
      const history = new History().register().pay('A', '6.40');
      const [registered, approved, outcome] = history.events;
      const data = JSON.parse(
        '{"z":{"b":1,"a":{"10":1,"9":2}},"__proto__":{"index":1},"at":"2027-01-01T00:00:00.123456Z",' +
          '"paymentId":"\\u0000","references":[7,"\\u0000","\\\\ \\" \\u2028 😀"],"outcome":null}',
      );
      const awkward = history.add('reconciliation', 'odd', 'future.happened', data);
      await ledger.start();
      await ledger.chain([outcome!, awkward]);
      expect(await ledger.verify()).toMatchObject({ intact: true, pending: ['A'] });
      await ledger.chain([registered!, approved!]);
      expect(await ledger.verify()).toMatchObject({ intact: true, pending: [] });
      expect((await ledger.export()).map((line) => proofs.fromRecord(line)?.text)).toContain(awkward.text);
    }),
  );

  it(
    "serves proofs that check, and the service's role cannot change what they prove",
    withTestLedger(async (ledger) => {
      await ledger.start();
      const older = await ledger.checkpoint();
      await ledger.chain(new History().register().pay('A', '1.00').pay('B', '1.00').events);
      const [newer, records] = [await ledger.checkpoint(), await ledger.export()];
      const { proof } = (await ledger.get<ConsistencyProof>(`/v1/ledger/consistency?from=${older.size}`))
        .body;
      expect(proofs.provesConsistency(proof, older, newer)).toBe(true);
      const [, head = '', note = ''] =
        /^(.*?)\n\n(.*)$/s.exec((await ledger.get('/v1/ledger/proof/5')).body) ?? [];
      const checkpoint = proofs.openCheckpoint(note, LEDGER_KEYS);
      expect(
        proofs.provesInclusion(head.split('\n').slice(2), 5, proofs.leafHash(records[5]!), checkpoint),
      ).toBe(true);
      for (const [path, status] of [
        ['proof/99', 404],
        ['proof/-1', 400],
        ['consistency?from=0', 400],
        ['consistency?from=99', 404],
      ])
        expect([path, (await ledger.get(`/v1/ledger/${path}`)).status]).toEqual([path, status]);
      for (const change of [
        `UPDATE ledger.record_batches SET records = ''`,
        'DELETE FROM ledger.record_batches',
        'TRUNCATE ledger.checkpoints',
      ])
        await expect(queryOnce(ledger.roleUrl, change)).rejects.toThrow('permission denied');
    }),
  );

  it(
    'rotates its key, signing with both for a while',
    withTestLedger(async (ledger) => {
      const [history, next] = [new History().register(), newKey()];
      await (await ledger.start()).chain(history.events.splice(0));
      const kept = [await ledger.checkpoint()];
      await ledger.stop();
      Object.assign(ledger.environment, {
        OUTLAY_SIGNING_KEY: pemOf(next),
        OUTLAY_TRUSTED_KEYS: trusting(next),
        OUTLAY_LEDGER_PREVIOUS_KEY: pemOf(KEYS.ledger),
      });
      await (await ledger.start()).chain(history.pay('A', '1.00').events.splice(0));
      for (const keys of [LEDGER_KEYS, [verifierOf(next)]])
        expect((await verify(await ledger.export(), { keys, kept })).faults).toEqual([]);
      await ledger.stop();
      ledger.environment.OUTLAY_LEDGER_PREVIOUS_KEY = undefined;
      await (await ledger.start()).chain(history.pay('B', '1.00').events);
      expect((await verify(await ledger.export(), { keys: [verifierOf(next)], kept })).faults).toEqual([]);
      expect((await verify(await ledger.export())).faults).toMatchObject([{ kind: 'checkpoint' }]);
      expect((await ledger.verify()).faults).toEqual([]);
    }),
  );
});
