import { randomUUID } from 'node:crypto';
import autocannon from 'autocannon';
import type { Mandate } from '#contracts';
import { officeTerms, type Outlay } from '#testing';
import { median } from './figures.js';

export interface Target {
  readonly url: string;
  readonly key?: string | undefined;
  /** Taken in turn, each time with the next invoice number. */
  readonly bodies: readonly string[];
  /** What an answer holds if the payment was allowed, where that is not a verdict. */
  readonly allowed?: string;
}

export const NUMBER = 'INV-2026-NNNNNNN';
let invoices = 0;

export const invoiceNumber = (nth: number): string => `INV-2026-${String(nth).padStart(7, '0')}`;

/** Default rules, and a tier that no benchmark passes, so that each decision looks for its bill and adds up its payee's day. */
export const TERMS = { maxTotal: '1000000000.00', approvalAbove: '100000000.00', repeatWindow: undefined };

/** About 620 bytes, with an invoice to look for, and reasoning and evidence to hash and store. */
export function proposalUnder(mandateId: string): object {
  const evidence = [
    {
      source: 'https://bookshop.example/paper',
      text: 'The Corner Bookshop. Ream of A4 paper: 1,00 EUR. '.repeat(5) + NUMBER,
    },
  ];
  const reasoning =
    'The printer tray is empty, and this is the cheapest ream that the listed shop has in stock.';
  return {
    mandateId,
    amount: '1.00',
    currency: 'EUR',
    payee: 'bookshop',
    audience: 'office',
    intent: 'purchase',
    invoice: NUMBER,
    reasoning,
    evidence,
  };
}

/** An agent with this many mandates, none of which a benchmark can use up. */
export async function agentTarget(outlay: Outlay, mandates: number): Promise<Target> {
  const agent = `agent-${randomUUID()}`;
  const bodies: string[] = [];
  while (bodies.length < mandates) {
    const terms = officeTerms(agent, { ...TERMS, nonce: String(bodies.length) });
    bodies.push(
      JSON.stringify(proposalUnder((await outlay.admin.must<Mandate>('POST', '/v1/mandates', terms)).id)),
    );
  }
  return { url: `${outlay.access.url}/v1/payments`, key: (await outlay.keyFor('agent', agent)).key, bodies };
}

/** An agent whose mandate pays a payee of the directory, against a shared budget. */
export async function companyTarget(outlay: Outlay): Promise<Target> {
  const { admin } = outlay;
  const payee = {
    id: 'bookshop',
    name: 'The Corner Bookshop',
    rail: 'payout',
    account: 'shop@example.com',
    groups: ['shops'],
  };
  await admin.must('POST', '/v1/payees', payee);
  await (await outlay.keyFor('approver')).must('POST', '/v1/payees/bookshop/approve');
  const limits = [{ period: 'month', maxAmount: '1000000000.00' }];
  await admin.must('POST', '/v1/budgets', { name: 'office', currency: 'EUR', limits });
  const { api, mandate } = await outlay.newAgent({
    ...TERMS,
    payees: [],
    payeeGroups: ['shops'],
    budgets: ['office'],
  });
  return {
    url: `${outlay.access.url}/v1/payments`,
    key: api.key,
    bodies: [JSON.stringify(proposalUnder(mandate.id))],
  };
}

export interface Load {
  readonly connections: number;
  readonly seconds?: number;
  readonly requests?: number;
}

/** Every answer must be an ALLOW: a fast refusal or error would flatter the figure. */
export async function drive(
  target: Target,
  { connections, seconds = 0, requests }: Load,
): Promise<{ perSecond: number; medianMs: number }> {
  const latenciesMs: number[] = [];
  let turn = 0;
  let refusal = '';
  const options: autocannon.Options = {
    url: target.url,
    method: 'POST',
    connections,
    sampleInt: 100,
    ...(requests === undefined ? { duration: seconds } : { amount: requests }),
    verifyBody: (body) => {
      const isAllowed = String(body).includes(target.allowed ?? '"verdict":"ALLOW"');
      if (!isAllowed) refusal = String(body);
      return isAllowed;
    },
    requests: [
      {
        setupRequest: (request) => ({
          ...request,
          body: target.bodies[turn++ % target.bodies.length]?.replaceAll(NUMBER, invoiceNumber(++invoices)),
          headers: {
            authorization: `Bearer ${target.key}`,
            'content-type': 'application/json',
            'idempotency-key': randomUUID(),
          },
        }),
      },
    ],
  };
  const startedAt = performance.now();
  const result = await new Promise<autocannon.Result>((resolve, reject) => {
    const running = autocannon(options, (error: Error | null, done) =>
      error ? reject(error) : resolve(done),
    );
    running.on('response', (_client, _status, _bytes, ms) => latenciesMs.push(ms));
  });
  if (result.errors + result.mismatches > 0)
    throw new Error(
      `${target.url}: ${result.errors} errors, ${result.mismatches} answers were no ALLOW. ${refusal}`,
    );
  return {
    perSecond: (1_000 * latenciesMs.length) / (performance.now() - startedAt),
    medianMs: median(latenciesMs),
  };
}
