import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { newestTypeOf, sourceOf, toMessage, type CloudEvent } from '#contracts';
import type { SignedEvent, Transaction } from '#eventing';
import { announcementIn, leafHash, toRecord, type Hash } from '#ledger-proofs';
import { Metrics, SETTINGS } from '#service';
import { canonicalJson, signText } from '#signing';
import type { LedgerSettings } from '../settings.js';
import { refsOf } from './refs.js';
import { addWaiting, lockHead } from './head.js';
import { findChained, insertRecords } from './stored-records.js';
import { packHashes, readEdge } from './stored-tree.js';

const announcedKid = (event: CloudEvent): string | undefined => announcementIn(event)?.publicKey.kid;

/** Adds events to the chain. The head's lock keeps replicas from forking it. */
@Injectable()
export class Sequencer {
  /**
   * The size of the newest checkpoint that this process knows to be good. Until the chain has been compared with
   * the anchor there is none, and events wait: a record chained in the wrong place could never be taken back.
   */
  trustedSize: number | undefined;
  onWork: () => void = () => undefined;
  private readonly appended: { inc(records: number): void };

  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    metrics: Metrics,
  ) {
    this.appended = metrics.counter('outlay_ledger_appended_total', 'Records that this replica has chained');
  }

  /** Chains the events, or keeps them waiting while the chain is not open. */
  async receive(tx: Transaction, events: readonly SignedEvent[]): Promise<void> {
    const trustedSize = this.trustedSize ?? Infinity;
    const { isOpen, size, signedSize } = await lockHead(tx);
    tx.afterCommit(this.onWork);
    if (isOpen && size >= Math.max(signedSize, trustedSize)) return this.appendNew(tx, size, events);
    await addWaiting(tx, events);
    await tx.query('UPDATE head SET open_incarnation = NULL');
  }

  /** Chains the events that are not chained yet, each after its writer's key. The caller holds the lock. */
  async appendNew(
    tx: Transaction,
    size: number,
    events: readonly SignedEvent[],
    { announceOwnKey = false } = {},
  ): Promise<void> {
    const chained = await findChained(
      tx,
      events.map(({ event }) => event.id),
    );
    const ownKid = this.settings.signingKey.kid;
    const ordered: SignedEvent[] = [];
    const announce = (kid: string): void => {
      if (chained.has(kid)) return;
      chained.add(kid);
      announce(ownKid);
      ordered.push(this.announcementOf(kid));
    };
    for (const next of events) {
      const id = next.event.id.toLowerCase();
      if (chained.has(id)) continue;
      chained.add(id);
      // Announcements come as input only from an export that is being restored.
      const announced = announcedKid(next.event);
      if (announced) chained.add(announced);
      announce(next.signed.kid);
      ordered.push(next);
    }
    if (announceOwnKey) announce(ownKid);
    await this.append(tx, size, ordered);
  }

  /** Chains exactly these events, and returns their leaf hashes. */
  async append(tx: Transaction, size: number, events: readonly SignedEvent[]): Promise<Hash[]> {
    if (events.length === 0) return [];
    const edge = await readEdge(tx, size);
    let link = edge.link;
    const rows = events.map(({ event, signed }, offset) => {
      const record = toRecord(signed, size + offset, link);
      if (record.includes('\n') || record.includes('\r'))
        throw new SyntaxError('The event is not canonical JSON');
      link = leafHash(record);
      return {
        index: size + offset,
        record,
        leaf: link,
        hashes: packHashes(edge.tree.append(link)),
        eventId: event.id,
        announces: announcedKid(event),
        refs: refsOf(event),
      };
    });
    await insertRecords(tx, rows);
    tx.afterCommit(() => this.appended.inc(rows.length));
    return rows.map(({ leaf }) => leaf);
  }

  /** It is chained without passing a topic, so that it is sure to come before the key's first record. */
  private announcementOf(kid: string): SignedEvent {
    const { trustedKeys, deployment, signingKey } = this.settings;
    const key = trustedKeys.find((trusted) => trusted.kid === kid);
    if (!key)
      throw new Error(
        `An event that waits for the ledger is signed by ${kid}, which OUTLAY_TRUSTED_KEYS lacks`,
      );
    const { service, ...publicKey } = key;
    const id = randomUUID();
    const event: CloudEvent = {
      specversion: '1.0',
      id,
      source: sourceOf(deployment, 'ledger'),
      type: newestTypeOf('ledger.key-recorded'),
      time: new Date().toISOString(),
      streamid: `key-${id}`,
      streamposition: 1,
      partitionkey: kid,
      data: { service, publicKey },
    };
    const signed = signText(canonicalJson(event), signingKey);
    return { event, signed, message: toMessage(signed) };
  }
}
