import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OutlayClient } from '#client';
import { invoiceXml, pdfOf } from '#documents/sample';
import { describeIn, eventually, InProcessOutlay, runInProcess, swollen, TEST_POSTGRES } from '#testing';
import { DAY_MS, expectSameAfterRebuild } from '../runs/runs.fixture.js';
import { expectHonestLedger, reaches } from '../stops/stops.fixture.js';
import { billOf, citing, ROOMY, upload } from './documents.fixture.js';

describeIn('postgres')('a document', () => {
  let outlay: InProcessOutlay;
  beforeAll(async () => {
    const settings = { OUTLAY_AGENT_BYTES_PER_DAY: '1000000', OUTLAY_TEXT_RETENTION_DAYS: '30' };
    outlay = await InProcessOutlay.start(TEST_POSTGRES, settings);
  });
  afterAll(() => outlay?.stop());

  const newAgent = (changes = {}) => outlay.newAgent({ ...ROOMY, ...changes });
  const statusOf = async ({ evidence: [{ documentId }] }) =>
    (await outlay.admin.get(`/v1/documents/${documentId}`)).status;
  const billPdf = () => pdfOf(['Total 119.00 EUR'], invoiceXml(billOf()));

  it('is stored once, for its agent and for people, and is only ever a download', async () => {
    const [agent, other, page] = [
      await newAgent(),
      await newAgent(),
      '<html><script>alert(1)</script>A bill',
    ];
    const { status, body } = await upload(agent.api, page);
    const sha256 = createHash('sha256').update(page).digest('hex');
    expect([status, body]).toMatchObject([
      201,
      { mediaType: 'text/html', sha256, invoice: null, text: 'A bill' },
    ]);
    expect((await upload(agent.api, page)).status).toBe(200);
    for (const path of ['', '/file'])
      expect((await other.api.get(`/v1/documents/${body.id}${path}`)).status).toBe(404);
    expect((await other.pay('1.00', { evidence: [{ documentId: body.id }] })).body.reason).toBe(
      'document_not_found',
    );
    expect((await upload(other.api, page, `?agent=${agent.mandate.agent}`)).status).toBe(403);
    expect((await upload(outlay.admin, page, `?agent=${other.mandate.agent}`)).status).toBe(201);
    expect(await outlay.sql('SELECT FROM mandate_policy.documents')).toHaveLength(1);
    const file = await other.api.get(`/v1/documents/${body.id}/file`);
    expect([file.bytes.toString(), file.headers]).toMatchObject([
      page,
      {
        'content-type': 'application/octet-stream',
        'content-disposition': expect.stringMatching(/^attachment/),
        'x-content-type-options': 'nosniff',
      },
    ]);
  });

  it('is refused with its cause, while decisions go on', async () => {
    const [agent, other] = [await newAgent(), await newAgent()];
    const refusals = [
      // Which limit it meets first depends on the machine's load. The reader's own spec holds it to that of memory.
      [swollen(pdfOf([])), 413, 'Reading it took'],
      [Buffer.alloc(10 * 2 ** 20 + 1), 413, '10 MiB'],
      [billPdf().subarray(0, 900), 422, 'cut off'],
      [Buffer.from('PK\x03\x04\0'), 415, 'none of them'],
      [Buffer.alloc(0), 400, 'empty'],
    ];
    for (const [file, status, words] of refusals) {
      const [refusal, decision] = await Promise.all([
        upload(agent.api, file),
        other.api.post('/v1/checks', other.proposal('1.00')),
      ]);
      expect([refusal.body, decision.body.verdict]).toMatchObject([
        { status, detail: expect.stringContaining(words) },
        'ALLOW',
      ]);
    }
    expect((await upload(agent.api, billPdf())).status).toBe(201);
  });

  it("counts against its agent's storage", async () => {
    const agent = await newAgent();
    expect((await upload(agent.api, 'x '.repeat(500_000))).status).toBe(201);
    expect((await upload(agent.api, billPdf())).body).toMatchObject({
      status: 429,
      detail: expect.stringContaining('storage'),
    });
  });

  it('is added by the command, the client and MCP, and its bundle proves which file was paid', async () => {
    const [agent, pdf] = [await newAgent(), billPdf()];
    const [path, bundle] = [join(outlay.folder, 'bill.pdf'), join(outlay.folder, 'bundle.jsonl')];
    writeFileSync(path, pdf);
    const { id, sha256 } = await new OutlayClient({ url: outlay.access.url, key: agent.api.key }).addDocument(
      pdf,
    );
    expect((await outlay.run('document', 'add', path)).stdout).toMatch(
      new RegExp(`^${id}[^]*Amount due +119.00 EUR`),
    );
    const params = { name: 'add_document', arguments: { base64: pdf.toString('base64') } };
    const { result } = await agent.api.must('POST', '/mcp', {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params,
    });
    expect(result.structuredContent).toMatchObject({ id, invoice: { amountDue: '119.00' } });

    const payment = await reaches(
      outlay,
      (await agent.pay('119.00', { evidence: [{ documentId: id }] })).body,
      'paid',
    );
    const traced = await outlay.run('trace', payment.id, '--bundle', bundle, '--documents');
    expect(traced.stdout).toMatch(
      new RegExp(`${sha256}[^]*Seller +The Corner Bookshop +The Corner Bookshop`),
    );
    const verified = async (text: string) => {
      writeFileSync(bundle, text);
      return runInProcess(['verify', bundle, '--key', outlay.access.ledgerKey]);
    };
    const whole = readFileSync(bundle, 'utf8');
    const served = (query) => agent.api.must('GET', `/v1/trace/${payment.id}/bundle${query}`);
    for (const text of [whole, await served('?documents=true')])
      expect(await verified(text)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`carries the file of ${id}`),
      });
    expect((await verified(await served(''))).stdout).toContain('only the hash');
    expect(await verified(whole.replace(pdf.toString('base64'), billPdf().toString('base64')))).toMatchObject(
      {
        status: 1,
        stdout: expect.stringContaining('not one that the decision was made on'),
      },
    );
  });

  it('is erased by itself or with its payment, and stays a duplicate', async () => {
    const [agent, bills] = [await newAgent(), [billOf(), billOf()]];
    const [own, withPayment] = [await citing(agent, bills[0]), await citing(agent, bills[1])];
    const [first, second] = [
      (await agent.pay('119.00', own)).body,
      (await agent.pay('119.00', withPayment)).body,
    ];
    expect((await outlay.run('document', 'erase', own.evidence[0].documentId)).status).toBe(0);
    await outlay.admin.must('POST', `/v1/payments/${second.id}/erase`);
    expect([await statusOf(own), await statusOf(withPayment)]).toEqual([404, 404]);
    expect((await agent.api.must('GET', `/v1/trace/${first.id}`)).documents).toEqual([
      { ...first.documents[0], content: null },
    ]);
    expect((await agent.pay('119.00', await citing(agent, bills[0]))).body.reason).toBe('duplicate');
    await expectSameAfterRebuild(outlay);
    expect([await statusOf(own), await statusOf(withPayment)]).toEqual([200, 404]);
  });

  it('is erased when it is old, unless a payment still waits on it', async () => {
    const agent = await newAgent();
    const [unused, waiting] = [await citing(agent, billOf()), await citing(agent, billOf())];
    await agent.pay('119.00', { ...waiting, payAt: new Date(Date.now() + 90 * DAY_MS).toISOString() });
    await outlay.whileStopped(() => outlay.advanceClock(31 * DAY_MS));
    await eventually(async () => expect(await statusOf(unused)).toBe(404));
    expect(await statusOf(waiting)).toBe(200);
  });

  it('leaves a ledger that verifies', () => expectHonestLedger(outlay));
});
