import { Inject, Injectable } from '@nestjs/common';
import { ASSERT_FIT, columnsNamed, Database } from '#eventing';
import { IsWholeNumber, Setting } from '#settings';
import { SETTINGS } from '../definition.js';
import { Problem } from '../http/problem.js';
import { PollingWorker } from '../polling-worker.js';
import { CommonSettings } from '../settings/common.js';

export class StorageSettings extends CommonSettings {
  @Setting(
    'OUTLAY_AGENT_BYTES_PER_DAY',
    "Text, documents, refusals and checks that one agent may store in a UTC day. Past it a refusal's text is not kept, and past twice that refusals are slowed",
  )
  @IsWholeNumber(10_000, Number.MAX_SAFE_INTEGER)
  readonly bytesPerDay: number = 256 * 2 ** 20;
}

const TODAY = `(now() AT TIME ZONE 'UTC')::date`;
const SLOWED_RECORD_MS = 1_000;

/** Counts what each caller makes this service store for nothing. Replicas share their counts every two seconds. */
@Injectable()
export class StorageQuotaWorker extends PollingWorker {
  private shared: ReadonlyMap<string, number> = new Map();
  private readonly unshared = new Map<string, number>();
  private readonly slowedUntil = new Map<string, number>();

  constructor(
    @Inject(SETTINGS) private readonly settings: StorageSettings,
    private readonly database: Database,
  ) {
    super('Sharing storage counts', 2_000);
  }

  charge(caller: string, bytes: number): void {
    this.unshared.set(caller, (this.unshared.get(caller) ?? 0) + bytes);
  }

  /** An allowed or held payment keeps its text for longer, since a person may need it. */
  keepsText(caller: string, isRefusal: boolean): boolean {
    return this.boundsUsedBy(caller) < (isRefusal ? 1 : 2);
  }

  /** Past twice its bound, a caller gets one record a second that pays nothing. */
  refusalOf(caller: string, records = 1): Problem | undefined {
    if (this.boundsUsedBy(caller) < 2) return undefined;
    const waitMs = (this.slowedUntil.get(caller) ?? 0) - performance.now();
    if (waitMs <= 0) return void this.slowedUntil.set(caller, performance.now() + records * SLOWED_RECORD_MS);
    return Problem.tooManyRequests(
      "This agent has used up today's storage, so its refusals, holds and checks are slowed. Nothing was recorded or paid.",
      Math.ceil(waitMs / 1_000),
    );
  }

  private boundsUsedBy(caller: string): number {
    return ((this.shared.get(caller) ?? 0) + (this.unshared.get(caller) ?? 0)) / this.settings.bytesPerDay;
  }

  protected async run(): Promise<void> {
    const counts = [...this.unshared];
    if (counts.length > 0) {
      await this.database.query(
        `WITH old AS (DELETE FROM storage_use WHERE day < ${TODAY})
         INSERT INTO storage_use (day, caller, bytes)
         SELECT ${TODAY}, * FROM unnest($1::text[], $2::bigint[]) WHERE ${ASSERT_FIT} ORDER BY 2
         ON CONFLICT (day, caller) DO UPDATE SET bytes = storage_use.bytes + excluded.bytes`,
        columnsNamed(counts, 0, 1),
      );
    }
    const rows = await this.database.query<{ caller: string; bytes: number }>(
      `SELECT caller, bytes::float8 FROM storage_use WHERE day = ${TODAY}`,
    );
    this.shared = new Map(rows.map(({ caller, bytes }) => [caller, bytes]));
    for (const [caller, bytes] of counts) {
      this.charge(caller, -bytes);
      if (this.unshared.get(caller) === 0) this.unshared.delete(caller);
    }
  }
}
