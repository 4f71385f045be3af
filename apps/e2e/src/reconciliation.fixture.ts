import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding, FindingKind, Page, ReconciliationReport, Statement, SyncResult } from '#contracts';
import {
  runInProcess,
  SeparateOutlay,
  until,
  type Answer,
  type InProcessOutlay,
  type Outlay,
  type Transfer,
} from '#testing';

/** What finance does, against one deployment. */
export class Books {
  constructor(private readonly outlay: Outlay) {}

  report(query: Record<string, string> = {}): Promise<ReconciliationReport> {
    return this.outlay.admin.must('GET', `/v1/reconciliation?${new URLSearchParams(query).toString()}`);
  }

  sync(query: Record<string, string> = {}): Promise<SyncResult> {
    return this.outlay.admin.must('POST', `/v1/reconciliation/sync?${new URLSearchParams(query).toString()}`);
  }

  /** The report of the last hour, after a sync. */
  async synced(): Promise<ReconciliationReport> {
    const period = lastHour();
    await this.sync();
    return this.report(period);
  }

  /** Of any status, about a payment or a PayPal transaction. */
  async findingsOn(id: string): Promise<Finding[]> {
    const page = await this.outlay.admin.must<Page<Finding>>('GET', '/v1/reconciliation/findings?limit=500');
    return page.items.filter(({ paymentId, reference }) => paymentId === id || reference === id);
  }

  async openKindsOn(id: string): Promise<FindingKind[]> {
    return (await this.findingsOn(id)).flatMap(({ status, kind }) => (status === 'open' ? kind : [])).sort();
  }

  async awaitFinding(id: string, kind: FindingKind): Promise<void> {
    await until(async () => (await this.openKindsOn(id)).includes(kind));
  }

  upload(file: string | Buffer, query: Record<string, string> = {}): Promise<Answer<Statement>> {
    return this.outlay.admin.post(`/v1/statements?${new URLSearchParams(query).toString()}`, file);
  }

  withdraw(id: string): Promise<Statement> {
    return this.outlay.admin.must('POST', `/v1/statements/${id}/withdraw`, { reason: 'The wrong file' });
  }

  payAround(changes: object = {}): Promise<Transfer> {
    const payment = { amount: '12.00', currency: 'EUR', receiver: 'stranger@example.com', ...changes };
    return this.outlay.simulator.must('POST', '/_sim/transfers', payment);
  }
}

export async function rebuildReconciliation(outlay: Outlay): Promise<number | null> {
  if (outlay instanceof SeparateOutlay)
    return (await outlay.runAs('reconciliation', 'rebuild', 'reconciliation')).status;
  // PGlite admits one user at a time.
  const rebuild = () =>
    runInProcess(['rebuild', 'reconciliation', '--data', join(outlay.folder, 'data')], {
      OUTLAY_DATABASE_URL: outlay.database?.url,
    });
  return (await (outlay as InProcessOutlay).whileStopped(rebuild)).status;
}

export const sampleStatement = (name: string): Buffer =>
  readFileSync(new URL(`../../../libs/statements/samples/${name}.csv`, import.meta.url));

export function lastHour(): { from: string; to: string } {
  return { from: new Date(Date.now() - 3_600_000).toISOString(), to: new Date().toISOString() };
}

export interface Activity {
  readonly id: string;
  readonly at: string;
  readonly gross: string;
  readonly type?: string;
  readonly name?: string;
  readonly to?: string;
}

/** An Activity download in EUR. */
export function activityFile(...rows: Activity[]): string {
  const header = 'Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,To Email Address,Transaction ID';
  const lines = rows.map(({ id, at, gross, type = 'General Payment', name = 'A shop', to = '' }) =>
    [
      at.slice(0, 10),
      at.slice(11, 19),
      'GMT',
      name,
      type,
      'Completed',
      'EUR',
      gross,
      '0.00',
      gross,
      to,
      id,
    ].join(),
  );
  return [header, ...lines, ''].join('\r\n');
}

/** A settlement report of 20 June 2025, with one sale. */
export const settlementFile = (account: string): string =>
  [
    `RH,2025/06/21 02:00:00 +0000,A,${account},011`,
    'FH,01',
    `SH,2025/06/20 00:00:00 +0000,2025/06/20 23:59:59 +0000,${account},`,
    'CH,Transaction ID,Transaction Event Code,Transaction Initiation Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
    `SB,${account}0000,T0006,2025/06/20 10:00:00 +0000,CR,1500,EUR`,
    ...['SC,1', 'RC,1', 'FF,1', ''],
  ].join('\n');
