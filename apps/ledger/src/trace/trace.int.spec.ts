import { LedgerTrace } from '#contracts';
import { toBundleLines } from '#ledger-proofs';
import { canonicalJson, sha256Hex } from '#signing';
import { describeWith, TEST_POSTGRES } from '#testing';
import { History, TestLedger, verify } from '../ledger.fixture.js';

const text = { reasoning: 'We need paper.', evidence: [], salt: 'salt', erased: false };
const review = { by: { id: 'key-3', name: 'anna', role: 'approver' }, note: 'Fine.' };

describeWith({ Postgres: TEST_POSTGRES })('trace', () => {
  let ledger: TestLedger;
  const history = new History().register();
  const trace = async (reference: string) =>
    LedgerTrace.parse((await ledger.get(`/internal/trace/${reference}`)).body);

  beforeAll(async () => {
    history.openTask('task', { maxTotal: '10.00' });
    const decision = { mandateId: 'task', reasoningHash: sha256Hex(`salt${canonicalJson(text.reasoning)}`) };
    history.decide('held', 'A', '6.40', decision);
    history.decide('approved', 'A', '6.40', { ...decision, review });
    history.add('payment-executor', 'A', 'payment.attempt-noted', { paymentId: 'A' });
    history.outcome('A', '6.40', 'pending');
    history.outcome('A', '6.40');
    history.add('reconciliation', 'w1', 'webhook.noted', { references: ['ITEM-A'] });
    history.add('reconciliation', 'w2', 'webhook.noted', { references: ['ROGUE'], paymentId: 'A' });
    history.decide('denied', 'B', '89.90');
    ledger = await (await TestLedger.create()).start();
    await ledger.chain(history.events.splice(0));
  });
  afterAll(() => ledger.close());

  it("tells a payment's story from PayPal's id, with the terms that its task inherits", async () => {
    const found = await trace('ITEM-A');
    expect(found).toMatchObject({
      paymentId: 'A',
      status: 'paid',
      decision: { verdict: 'HOLD', proposal: { amount: '6.40' } },
      terms: { maxTotal: '10.00', maxPerPayment: '40.00', payees: [{ id: 'shop' }] },
      mandates: [{ mandateId: 'root' }, { task: 'paper' }],
      review: { ...review, approved: true },
      attempts: [{ service: 'payment-executor' }],
      outcomes: [{ status: 'pending' }, { status: 'paid' }],
      webhooks: [{ matched: true }, { matched: false }],
      proof: { verified: true, complete: true },
    });
    expect(await trace('A')).toEqual({ ...found, reference: 'A' });
    expect(await trace('B')).toMatchObject({
      status: 'denied',
      decision: { verdict: 'DENY', rule: 'amount' },
    });
  });

  it('does not lend a decision to a payment that copied its id', async () => {
    expect(await trace('ROGUE')).toMatchObject({ paymentId: null, decision: null, related: ['A'] });
    expect((await ledger.get('/internal/trace/root')).status).toBe(404);
  });

  it('waits for records that are on their way', async () => {
    const asked = trace('C?status=paid');
    for (const event of history.pay('C', '1.00').events.splice(0)) await ledger.publish([event]);
    expect(await asked).toMatchObject({ status: 'paid', proof: { verified: true } });
  });

  it('gives a bundle in which any change to a record or to the text shows', async () => {
    const { checkpoint, records } = (await trace('A')).proof;
    const lines = toBundleLines({ checkpoint: checkpoint!, records, paymentId: 'A', text });
    const line = lines.findIndex((candidate) => candidate.includes('payment.held')) + 1;
    const faultsOf = async (changed: string[]) => (await verify(changed)).faults;
    expect(await faultsOf(lines)).toEqual([]);
    expect(await faultsOf(lines.with(line - 1, lines[line - 1]!.replace('6.40', '0.40')))).toMatchObject([
      { kind: 'edited', line },
    ]);
    expect(await faultsOf(lines.toSpliced(line - 1, 1))).toMatchObject([{ kind: 'removed' }]);
    expect(await faultsOf(lines.with(0, lines[0]!.replace('need paper', 'need ink')))).toMatchObject([
      { kind: 'text' },
    ]);
  });

  it('says so when a record behind it was edited', async () => {
    await ledger.editRecords((record) => record.replaceAll('89.90', '9.90'));
    expect((await trace('B')).proof.verified).toBe(false);
  });

  it('serves no record of a damaged row', async () => {
    await ledger.superuser.query('UPDATE record_batches SET records = substring(records for 20)');
    expect((await ledger.get('/v1/ledger/records/3')).status).toBe(409);
  });
});
