import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { rootOf, type MandateRecord, type PaymentRow } from '#spending';
import type { Sql } from '#eventing';
import { RestoreMonitor } from '#service';
import { StoredState } from '../state/stored-state.js';
import { MandateRepository } from './mandate.repository.js';

export interface InForce {
  readonly state: StoredState;
  /** One of the records that were asked about, under the version that governs it now. */
  readonly of: (mandate: MandateRecord) => MandateRecord;
}

/** A name means the version in force, and the tasks of a named mandate outlive its amendments. */
const followsAmendments = (mandate: MandateRecord): boolean =>
  mandate.isByName === true || (mandate.parent !== undefined && rootOf(mandate).terms.name !== undefined);

/** A task keeps the terms that it was opened with, and is held to those of `root` too. */
export function under(root: MandateRecord, mandate: MandateRecord): MandateRecord {
  if (!mandate.parent) return root;
  return rootOf(mandate) === root ? mandate : { ...mandate, parent: under(root, mandate.parent) };
}

@Injectable()
export class InForceService {
  /** By root id. Only a guess: it is believed once the database shows that it is not superseded. */
  private readonly newest = new LRUCache<string, MandateRecord>({ max: 10_000 });

  constructor(
    private readonly mandates: MandateRepository,
    restoreMonitor: RestoreMonitor,
  ) {
    restoreMonitor.onChange(() => this.newest.clear());
  }

  /** Reads the mandates' state, under their roots' locks or in one snapshot. Its transaction must have amended nothing. */
  async read(
    sql: Sql,
    records: readonly MandateRecord[],
    state: StoredState = new StoredState(),
  ): Promise<InForce> {
    const following = records.filter(followsAmendments);
    const roots = new Map(
      following.map((each) => [each.rootId, this.newest.get(each.rootId) ?? rootOf(each)]),
    );
    const of = (mandate: MandateRecord): MandateRecord => {
      const root = followsAmendments(mandate) && roots.get(mandate.rootId);
      return root ? under(root, mandate) : mandate;
    };
    for (;;) {
      await state.readMandates(sql, records.map(of));
      const successors = [...roots.values()].flatMap((root) => state.successor(root) ?? []);
      if (successors.length === 0) return { state, of };
      for (const root of (await this.mandates.find(successors, sql)).values()) {
        roots.set(root.rootId, root);
        this.newest.set(root.rootId, root);
      }
    }
  }

  /** The same for payments that were decided earlier. Under a named mandate, they are judged by the version in force. */
  async readFor(
    sql: Sql,
    payments: readonly PaymentRow[],
  ): Promise<{ state: StoredState; mandates: MandateRecord[] }> {
    const found = await this.mandates.find(
      payments.map((payment) => payment.mandate_id),
      sql,
    );
    const records = payments.map((payment) => {
      const mandate = found.get(payment.mandate_id) as MandateRecord;
      return { ...mandate, isByName: mandate.terms.name !== undefined };
    });
    const { state, of } = await this.read(sql, records);
    return { state, mandates: records.map(of) };
  }
}
