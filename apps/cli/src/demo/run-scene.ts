import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { API } from '#api';
import type { Mandate, RunItemRequest } from '#contracts';
import { Gateway } from '../gateway.js';
import { sendRun } from '../runs/create.js';
import { readRunFile } from '../runs/file/run-file.js';
import type { Scene } from './scenes.js';
import { ensure } from './stage.js';

const ROWS = ['Payee;Amount', 'ada;18,00', 'ben;22,50', 'mallory;19,00', 'cleo;15,00'];
const INSTRUCTORS = ['ada', 'ben', 'cleo'];
const NAME = 'instructors';
const WAIT_MS = 60_000;

async function itemsOfFile(currency: string): Promise<RunItemRequest[]> {
  const folder = mkdtempSync(join(tmpdir(), 'outlay-run-'));
  try {
    writeFileSync(join(folder, 'march.csv'), ROWS.join('\n'));
    return (await readRunFile(join(folder, 'march.csv'), { currency })).items;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function register(admin: Gateway, like: Mandate): Promise<Mandate> {
  const { agent, currency, maxPerPayment, audiences, intents, validFrom, validUntil } = like;
  const payees = INSTRUCTORS.map((id) => ({
    id,
    name: id,
    rail: 'payout' as const,
    account: `${id}@school.example`,
  }));
  const terms = { agent, currency, maxPerPayment, audiences, intents, validFrom, validUntil, payees };
  return admin.send(
    API.mandates.register({ body: { ...terms, name: NAME, maxTotal: '500.00', approvalAbove: '50.00' } }),
  );
}

export const paymentRun: Scene['play'] = async ({ admin, agent, access, mandate }) => {
  const { currency, audiences, intents, approvalAbove } = await register(admin, mandate);
  const { key } = await admin.send(API.keys.create({ body: { name: 'controller', role: 'approver' } }));
  const request = {
    mandateId: NAME,
    currency,
    audience: audiences[0],
    intent: intents[0],
    items: await itemsOfFile(currency),
  };

  const { run: held } = await sendRun(agent, { ...request, name: 'March' });
  const {
    id,
    itemsHash,
    refused: [refusal],
  } = held;
  ensure(
    held.status === 'held' && held.refusedCount === 1 && refusal,
    'one line is refused, and the rest wait for a person',
  );
  let run = await new Gateway(access.url, key).send(API.runs.approve({ id, body: { itemsHash } }));
  for (const deadline = Date.now() + WAIT_MS; run.status !== 'completed' && Date.now() < deadline;) {
    await sleep(100);
    run = await agent.send(API.runs.get({ id, query: { review: 'false' } }));
  }
  const { paid } = run.byStatus;
  ensure(paid?.count === INSTRUCTORS.length, 'the approved run is paid');

  const { run: again } = await sendRun(agent, { ...request, name: 'March (copy)' });
  const [concern] = again.concerns;
  ensure(again.status === 'held' && concern?.duplicateOf === id, 'the copy is held as a likely duplicate');
  return [
    ['Agent sends', `march.csv, with ${held.itemCount} payments: ${ROWS.slice(1).join('  ')}`],
    ['Outlay', `line ${refusal.line} is refused by ${refusal.rule}/${refusal.reason}`],
    [
      '',
      `the rest are ${held.status}: each is small, but their total of ${held.total} ${currency} is above ${approvalAbove}`,
    ],
    [
      'Approver',
      `approves once; ${paid.count} of ${run.count} items are paid, with ${paid.amount} ${currency}`,
    ],
    ['Agent sends', 'the same file again, under another name'],
    ['Outlay', `${again.verdict}. ${concern.message}`],
  ];
};
