import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { eventually } from '#testing';
import { AGENT } from '../policy.fixture.js';
import { RunsWorker } from '../runs/runs.worker.js';
import { DueDatesWorker } from '../schedule/due-dates.worker.js';
import { among, LIMITS, WAITING } from './model.fixture.js';

const APPROVERS = ['ann', 'bob'].map((name) => ({ id: `key-${name}`, name, role: 'approver' }));
const UNKNOWN_BALANCE = {
  available: null,
  asOf: null,
  ageSeconds: null,
  message: 'Not known.',
  isCovered: null,
  shortfall: null,
};
const STATUSES = `SELECT id, status FROM payments WHERE stream = $1 UNION ALL
  SELECT id, CASE WHEN status = 'scheduled' AND due_at <= now() THEN 'paying' ELSE status END FROM runs WHERE stream = $1`;
/** Within the rolling hour, within the tier's day, and in other days. */
export const MINUTES_AHEAD = [10, 40, 70, 300, 1_000, 1_500, 3_000];

export const payAtOf = (model, atMs) => (atMs > model.nowMs ? new Date(atMs).toISOString() : undefined);
const runsThatAre = (model, ...statuses) => model.runs.filter(({ status }) => statuses.includes(status));
export const statusesOf = (rows) =>
  Object.fromEntries(rows.filter(({ status }) => status !== 'denied').map(({ id, status }) => [id, status]));

/** Waits until the workers have brought every payment and run to the status that the model gives it. */
export async function catchUp({ policy, model, met }) {
  for (const { run, verdict } of model.moveOn()) met.add(`released ${run ? 'item' : 'payment'} ${verdict}`);
  const expected = statusesOf([...model.payments, ...model.runs]);
  await eventually(async () => {
    const stored = await policy.database.query(STATUSES, [model.nodes[0].id]);
    if (isDeepStrictEqual(statusesOf(stored), expected)) return;
    for (const worker of [DueDatesWorker, RunsWorker]) among(policy.replicas, model.dates).get(worker).wake();
    expect(statusesOf(stored)).toEqual(expected);
  }, 20_000);
  for (const { status } of model.runs) met.add(`run ${status}`);
}

export const RUN_ACTIONS = {
  async run({ policy, model, met }, { pick, euros }) {
    const node = among(model.nodes, pick);
    const atMs = pick % 5 < 2 ? model.dateIn(among(MINUTES_AHEAD, pick >> 2)) : model.nowMs;
    const amounts = [euros, 1 + (pick % 11), 1 + (pick % 29), 1 + (pick % 5)].slice(0, 2 + (pick % 3));
    const drafts = amounts.map((each, at) => ({
      ...model.draft(node, each, (pick + at * euros) % 4 === 0 ? `INV-${pick % 7}` : undefined, atMs),
      line: at + 1,
    }));
    const header = { mandateId: node.id, name: randomUUID(), audience: 'office', intent: 'purchase' };
    const items = drafts.map((each) => ({
      payee: 'bookshop',
      amount: `${each.euros}.00`,
      invoice: each.invoice,
    }));
    const body = { ...header, currency: 'EUR', payAt: payAtOf(model, atMs), items };
    const send = () => policy.call('POST', '/v1/runs', body, AGENT, { 'idempotency-key': header.name });
    const { verdict, kept, refused, caps } = model.judgeRun(drafts);
    const answer = await send();
    expect(answer).toMatchObject({ verdict, ...(refused && { refused }) });
    expect([...new Set(answer.shortfalls.map(({ reason }) => reason))].sort()).toEqual(caps.toSorted());
    if (pick % 4 === 1) expect(await send()).toMatchObject({ id: answer.id, verdict });
    for (const reason of [verdict, ...caps, ...(refused ?? []).map((each) => each.reason)])
      met.add(`run ${reason}`);
    if (verdict === 'DENY') return;
    const status = verdict === 'HOLD' ? 'held' : 'scheduled';
    const required = model.sum(kept) > LIMITS.twoPeopleAbove ? 2 : 1;
    const { id, itemsHash } = answer;
    const run = {
      id,
      node,
      atMs,
      status,
      required,
      itemsHash,
      itemCount: items.length,
      approvers: new Set(),
    };
    model.runs.push(run);
    const stored = (await policy.call('GET', `/v1/runs/${id}/items`)).items;
    for (const draft of kept) {
      const { id, amount } = stored[draft.line - 1];
      model.payments.push({ ...draft, id, amount, run, status, verdict });
    }
  },
  async strike({ policy, model, met }, { pick, euros }) {
    const run = among(runsThatAre(model, 'held'), pick);
    const items = run ? model.itemsOf(run, ['held']) : [];
    if (items.length < 2) return;
    const item = among(items, euros);
    const answer = await policy.call(
      'POST',
      `/v1/runs/${run.id}/strike`,
      { lines: [item.line] },
      APPROVERS[0],
    );
    expect(answer.status).toBe(run.approvers.size > 0 ? 409 : 'held');
    met.add(`strike ${answer.status}`);
    if (answer.status === 409) return;
    Object.assign(item, { status: 'rejected', wasRejected: true });
    Object.assign(run, { hashBefore: run.itemsHash, itemsHash: answer.itemsHash });
  },
  async approveRun({ policy, model, met }, { pick, euros }) {
    const run = among(runsThatAre(model, 'held'), pick);
    if (!run) return;
    const [person, isStale] = [among(APPROVERS, euros), run.hashBefore && pick % 3 === 0];
    const body = { itemsHash: isStale ? run.hashBefore : run.itemsHash, cover: UNKNOWN_BALANCE };
    const answer = await policy.call('POST', `/v1/runs/${run.id}/approve`, body, person);
    const refusal = isStale ? 'of other items' : run.approvers.has(person) && 'by the same person';
    expect(answer.status === 409).toBe(Boolean(refusal));
    if (!refusal) run.approvers.add(person);
    met.add(`approval ${refusal || `${run.approvers.size} of ${run.required}`}`);
    if (run.approvers.size === run.required)
      for (const each of [run, ...model.itemsOf(run, ['held'])]) each.status = 'scheduled';
    else if (!refusal)
      for (const kind of ['strike', 'approveRun'])
        await RUN_ACTIONS[kind]({ policy, model, met }, { pick, euros });
  },
  async rejectRun({ policy, model }, { pick }) {
    const run = among(runsThatAre(model, 'held'), pick);
    if (!run) return;
    await policy.call('POST', `/v1/runs/${run.id}/reject`, {}, among(APPROVERS, pick));
    model.endRun(run, 'rejected', true);
  },
  async stopRun({ policy, model, met }, { pick, euros }) {
    const run = among(runsThatAre(model, ...WAITING, 'paying'), pick);
    if (!run) return;
    await policy.call('POST', `/v1/runs/${run.id}/stop`, {}, euros % 2 ? AGENT : APPROVERS[1]);
    met.add(`stop while ${run.status}`);
    model.endRun(run, 'stopped', euros % 2 === 0);
  },
  async cancel({ policy, model, met }, { pick }) {
    const singles = model.counted(model.nodes[0], WAITING).filter(({ run }) => !run);
    const payment = among(singles, pick);
    if (!payment) return;
    await policy.call('POST', `/v1/payments/${payment.id}/cancel`, {}, AGENT);
    met.add(`cancel while ${payment.status}`);
    payment.status = 'rejected';
  },
};
