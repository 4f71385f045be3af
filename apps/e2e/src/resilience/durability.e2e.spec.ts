import { randomUUID } from 'node:crypto';
import kafkajs from 'kafkajs';
import { SERVICES, toMessage } from '#contracts';
import { canonicalJson, fromCompactJws, generateSigningKeyPem, readSigningKey, signText } from '#signing';
import {
  canRunLocalKafka,
  describeWith,
  eventually,
  SeparateOutlay,
  startLocalKafka,
  TEST_POSTGRES,
  until,
} from '#testing';
import { exportedEvents } from '../ledger-export.fixture.js';

const SLOW_MS = 240_000;

// A broker of its own, because one test stops it.
describeWith({ Postgres: TEST_POSTGRES, 'Java and Maven for a local Kafka': canRunLocalKafka() })(
  'separate processes under stress',
  () => {
    let kafka;
    let outlay: SeparateOutlay;
    beforeAll(async () => {
      kafka = await startLocalKafka();
      outlay = await SeparateOutlay.start({
        processes: SERVICES,
        brokers: kafka.brokers,
        replicas: { 'mandate-policy': 2, gateway: 2 },
      });
    }, SLOW_MS);
    afterAll(async () => {
      await outlay?.stop();
      await kafka?.stop();
    });

    async function expectPaidAndChainedOnce(agent, payments) {
      const ids = payments.map(({ id }) => id).sort();
      await eventually(async () => expect(await agent.budget()).toMatchObject({ reserved: '0.00' }), 150_000);
      expect((await outlay.transfersTo(agent.receiver)).map(({ reference }) => reference).sort()).toEqual(
        ids,
      );
      await eventually(async () => {
        const chained = await exportedEvents(outlay, 'payment.approved', agent);
        expect(chained.map(({ data }) => data.paymentId).sort()).toEqual(ids);
      });
    }

    const allowedAmong = (answers) =>
      answers.map(({ body }) => body).filter(({ verdict }) => verdict === 'ALLOW');

    /** Pays one euro after another until told to stop, repeating each request until it is answered. */
    function keepPaying(agent, onFailure = () => {}) {
      const payments = [];
      let going = true;
      const attempt = async (key) => {
        const { status, body } = await agent.pay('1.00', {}, { key });
        if (status !== 201) onFailure(body);
        return status === 201 && body;
      };
      const paying = (async () => {
        while (going && payments.length < 2_000) {
          const key = randomUUID();
          payments.push(await until(() => attempt(key)));
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      })();
      return {
        more: (count, from = payments.length) => until(() => payments.length >= from + count),
        stop: async () => {
          going = false;
          await paying;
          return payments;
        },
      };
    }

    it(
      'never passes the total with 200 proposals at once on two replicas',
      async () => {
        // Each takes 12.75 with its fee.
        const agent = await outlay.newAgent({ maxTotal: '433.00' });
        const allowed = allowedAmong(
          await Promise.all(Array.from({ length: 200 }, () => agent.pay('12.50'))),
        );
        expect(allowed).toHaveLength(33);
        await expectPaidAndChainedOnce(agent, allowed);
        for (const replica of outlay.replicasOf('mandate-policy'))
          expect(await replica.metrics()).toMatch(/^outlay_decisions_total\{.*\} [1-9]/m);
      },
      SLOW_MS,
    );

    it("never passes an invoice's total with instalments at once on two replicas, under two mandates", async () => {
      const agent = await outlay.newAgent({ maxTotal: '500.00' });
      const twin = await outlay.newAgent({ maxTotal: '500.00', payees: agent.mandate.payees });
      const part = { invoice: 'R-90', invoiceTotal: '100.00' };
      const answers = await Promise.all(
        Array.from({ length: 60 }, (_, nth) => [agent, twin][nth % 2].pay('7.00', part)),
      );
      expect(allowedAmong(answers)).toHaveLength(14);
    });

    it('allows one of two proposals of 80 when 400 of 500 is spent', async () => {
      const agent = await outlay.newAgent({ maxPerPayment: '400.00', maxTotal: '500.00' });
      const first = await agent.pay('400.00', {}, { wait: 60 });
      const gateways = outlay.replicasOf('gateway').map(({ url }) => agent.api.at(url));
      const racing = gateways.map((api) =>
        api.post('/v1/payments', agent.proposal('80.00'), { 'idempotency-key': randomUUID() }),
      );
      await expectPaidAndChainedOnce(agent, [first.body, ...allowedAmong(await Promise.all(racing))]);
      expect(await agent.budget()).toMatchObject({ spent: '480.00' });
    });

    it(
      'moves no money for a forged or altered approval, and is not blocked by one',
      async () => {
        const agent = await outlay.newAgent();
        const real = (await agent.pay('6.40', {}, { wait: 60 })).body;
        const denied = (await agent.pay('89.90')).body;
        const signed = fromCompactJws(real.receipt);
        const event = JSON.parse(signed.text);
        const forged = canonicalJson({
          ...event,
          id: randomUUID(),
          data: { ...event.data, paymentId: denied.id },
        });
        const stranger = readSigningKey(generateSigningKeyPem());
        const values = [
          toMessage({ ...signed, text: forged }),
          toMessage(signText(forged, stranger)),
          toMessage(signText(forged, { ...stranger, kid: signed.kid })),
          toMessage(fromCompactJws(denied.receipt)),
          Buffer.from([0xff, 0x00]),
          null,
        ];
        const client = new kafkajs.Kafka({ brokers: [kafka.brokers], logLevel: kafkajs.logLevel.NOTHING });
        const producer = client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
        await producer.connect();
        await producer.send({
          topic: outlay.kafkaName('decisions.approved'),
          messages: values.map((value) => ({ key: agent.mandate.id, value })),
        });
        await producer.disconnect();

        await expectPaidAndChainedOnce(agent, [real, (await agent.pay('1.00')).body]);
        const setAside = async (...args) =>
          JSON.parse((await outlay.runAs('payment-executor', 'set-aside', ...args, '--json')).stdout);
        expect((await setAside('list', 'payment-executor')).items).toHaveLength(values.length);
        expect(await outlay.replica('payment-executor').metrics()).toMatch(
          /^outlay_set_aside_messages\{.*\} 6$/m,
        );

        expect(await setAside('replay', 'payment-executor')).toEqual({ requested: 6 });
        const refusedAgain = await until(async () => {
          const rows = await outlay.sql(
            'SELECT id FROM payment_executor.dead_letters WHERE NOT replay_requested',
          );
          return rows.length === 6 && rows;
        });
        expect(await setAside('discard', 'payment-executor', ...refusedAgain.map(({ id }) => id))).toEqual({
          discarded: 6,
        });
        expect(await outlay.transfersTo(agent.receiver)).toHaveLength(2);
      },
      SLOW_MS,
    );

    it(
      'goes on deciding with the broker stopped, even after a restart, and then pays and chains each once',
      async () => {
        const agent = await outlay.newAgent();
        await kafka.server.kill();
        const restarted = outlay.replica('mandate-policy');
        await restarted.kill();
        await restarted.start();
        const answers = [];
        for (let count = 0; count < 10; count++) answers.push(await agent.pay('1.00'));
        expect(allowedAmong(answers)).toHaveLength(10);
        expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
        await kafka.server.start();
        await expectPaidAndChainedOnce(agent, allowedAmong(answers));
      },
      SLOW_MS,
    );

    it(
      'loses no answered decision to kill -9 of each process in turn',
      async () => {
        const agent = await outlay.newAgent({ maxTotal: '5000.00' });
        const load = keepPaying(agent);
        for (const service of SERVICES) {
          await load.more(3);
          await outlay.replica(service).kill();
          await outlay.replica(service).start();
        }
        await expectPaidAndChainedOnce(agent, await load.stop());
      },
      SLOW_MS,
    );

    it(
      'drains on SIGTERM, so that a rolling restart under load fails no request',
      async () => {
        const agent = await outlay.newAgent({ maxTotal: '5000.00' });
        const failures = [];
        const load = keepPaying(agent, (problem) => failures.push(problem));
        for (const replica of outlay.replicas.filter(({ part }) => part !== 'paypal-simulator')) {
          await load.more(2);
          expect([replica.part, await replica.stop()]).toEqual([replica.part, 0]);
          await replica.start();
        }
        await expectPaidAndChainedOnce(agent, await load.stop());
        expect(failures).toEqual([]);
        expect((await outlay.admin.get('/v1/ledger/verify')).body).toMatchObject({ intact: true });
      },
      SLOW_MS,
    );

    it('turns away what one agent sends past its share while decisions stall, and queues another', async () => {
      const [noisy, quiet] = [await outlay.newAgent(), await outlay.newAgent()];
      const evidence = [{ source: 'page', text: 'x'.repeat(250_000) }];
      const signal = (name) => outlay.replicasOf('mandate-policy').forEach((replica) => replica.signal(name));
      signal('SIGSTOP');
      const flood = Array.from({ length: 120 }, () => noisy.pay('99.00', { evidence }));
      const first = await Promise.race(flood);
      const queued = quiet.pay('1.00');
      signal('SIGCONT');
      expect([first.status, first.headers['retry-after']]).toEqual([429, '1']);
      expect((await queued).status).toBe(201);
      expect(new Set((await Promise.all(flood)).map(({ status }) => status))).toEqual(new Set([403, 429]));
    });

    it('refuses a revoked key on every replica within a second', async () => {
      const { id, key } = await outlay.admin.must('POST', '/v1/keys', { name: 'leaver', role: 'auditor' });
      const statuses = () =>
        Promise.all(
          outlay
            .replicasOf('gateway')
            .map(async ({ url }) => (await outlay.admin.withKey(key).at(url).get('/v1/me')).status),
        );
      expect(await statuses()).toEqual([200, 200]);
      await outlay.admin.must('POST', `/v1/keys/${id}/revoke`);
      await new Promise((resolve) => setTimeout(resolve, 1_000));
      expect(await statuses()).toEqual([401, 401]);
    });

    it('approves nothing on any replica once a freeze or a revocation has answered', async () => {
      const agent = await outlay.newAgent({ maxTotal: '5000.00' });
      for (const [stop, reason] of [
        ['/v1/freeze', 'frozen'],
        [`/v1/mandates/${agent.mandate.id}/revoke`, 'revoked'],
      ]) {
        const racing = Promise.all(Array.from({ length: 30 }, () => agent.pay('1.00')));
        await outlay.admin.must('POST', stop);
        const countAllowed = async () =>
          (await agent.api.must('GET', '/v1/payments?verdict=ALLOW&limit=500')).items.length;
        const allowedByThen = await countAllowed();
        await racing;
        const later = await Promise.all(Array.from({ length: 10 }, () => agent.pay('1.00')));
        expect(new Set(later.map(({ body }) => body.reason))).toEqual(new Set([reason]));
        expect(await countAllowed()).toBe(allowedByThen);
        await outlay.admin.must('POST', '/v1/unfreeze');
      }
    });

    it('lets nobody but the gateway call a service', async () => {
      const policy = outlay.admin.at(outlay.replica('mandate-policy').url);
      expect((await policy.get('/v1/mandates')).status).toBe(401);
    });
  },
);
