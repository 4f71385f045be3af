import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  SERVICES,
  type LedgerVerification,
  type Mandate,
  type Payment,
  type ReconciliationReport,
  type Run,
} from '#contracts';
import { runOutlay, until } from '#testing';

import { FINAL_STATUSES } from './checks.js';
import type { Evidence, LedgerEvent, SimulatedTransfer } from './evidence.js';
import type { FaultContext } from './faults/context.js';
import { resolveHaltedPayments } from './people.js';

const SETTLE_MS = 120_000;

/** Waits for the work to end, and says whether it did. If not, the checker says what is left. */
async function settle({ outlay, admin, workload }: FaultContext): Promise<boolean> {
  const isQuiet = async (): Promise<boolean> => {
    await workload.answerWaiting();
    await resolveHaltedPayments(outlay, admin);
    const [open] = await outlay.sql(
      `SELECT FROM mandate_policy.payments WHERE status <> ALL($1)
       UNION ALL SELECT FROM mandate_policy.runs WHERE status IN ('deciding', 'held', 'scheduled') LIMIT 1`,
      [FINAL_STATUSES],
    );
    if (open) return false;
    const metrics = await Promise.all(SERVICES.map((service) => outlay.replica(service).metrics()));
    return !/^outlay_(outbox_events|consumer_lag_messages|ledger_waiting_events)\{.*\} [^0]/m.test(
      metrics.join('\n'),
    );
  };
  const hasEnded = await until(isQuiet, { timeoutMs: SETTLE_MS }).catch(() => false);
  await admin.send('GET', '/v1/ledger/checkpoint');
  return hasEnded;
}

/** Lets a run settle, and collects what the checker needs. */
export async function gatherEvidence(context: FaultContext, startedAt: Date): Promise<Evidence> {
  const { outlay, admin, workload, record } = context;
  const hasEnded = await settle(context);
  context.log(hasEnded ? 'settled' : 'not settled');
  const period = `/v1/reconciliation?from=${startedAt.toISOString()}&to=${new Date().toISOString()}`;
  const verdict = async (): Promise<string> =>
    (await admin.body<ReconciliationReport>('GET', period)).verdict;
  const verdictBeforeSearch = await verdict();
  // PayPal's search goes by whole seconds.
  await sleep(1_000);
  await admin.send('POST', '/v1/reconciliation/sync');
  if (hasEnded) await settle(context);

  const state = async (): Promise<[Payment[], Mandate[], Run[], string]> => [
    await admin.list('/v1/payments'),
    await admin.list('/v1/mandates'),
    await admin.list('/v1/runs'),
    await verdict(),
  ];
  const [payments, mandates, runs, verdictAfterSearch] = await state();
  const rebuilds = await Promise.all(SERVICES.map((service) => outlay.runAs(service, 'rebuild', service)));
  const rebuildChanged =
    rebuilds.some(({ status }) => status !== 0) ||
    !isDeepStrictEqual(await state(), [payments, mandates, runs, verdictAfterSearch]);

  const exported = (await admin.send('GET', '/v1/ledger/export')).bytes.toString();
  const verifies = async (text: string, ...flags: string[]): Promise<boolean> =>
    (await runOutlay(['verify', '-', '--key', outlay.access.ledgerKey, ...flags], {}, text)).status === 0;
  return {
    ...record,
    answers: workload.answers,
    runs: workload.payroll.answers,
    stops: workload.stops.made,
    refusedKeys: workload.refusedKeys,
    endedAt: new Date().toISOString(),
    transfers: await outlay.simulator.must<SimulatedTransfer[]>('GET', '/_sim/transfers'),
    events: exported
      .trimEnd()
      .split('\n')
      .flatMap((line) => (JSON.parse(line) as { event?: LedgerEvent }).event ?? []),
    statuses: Object.fromEntries(payments.map(({ id, status }) => [id, status])),
    runStatuses: Object.fromEntries(runs.map(({ id, status }) => [id, status])),
    budgets: Object.fromEntries(mandates.map(({ id, budget }) => [id, budget])),
    rebuildChanged,
    ledgerIsIntact: (await admin.body<LedgerVerification>('GET', '/v1/ledger/verify')).intact,
    exportVerifies: await verifies(exported),
    editedExportVerifies: await verifies(
      exported.replace('"currency":"EUR"', '"currency":"USD"'),
      '--chain-only',
    ),
    verdictBeforeSearch,
    verdictAfterSearch,
  };
}
