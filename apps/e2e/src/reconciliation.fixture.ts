import type { Finding, FindingKind, Page, ReconciliationReport, SyncResult } from '#contracts';
import { until, type Outlay, type Transfer } from '#testing';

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

  payAround(changes: object = {}): Promise<Transfer> {
    const payment = { amount: '12.00', currency: 'EUR', receiver: 'stranger@example.com', ...changes };
    return this.outlay.simulator.must('POST', '/_sim/transfers', payment);
  }
}

export function lastHour(): { from: string; to: string } {
  return { from: new Date(Date.now() - 3_600_000).toISOString(), to: new Date().toISOString() };
}
