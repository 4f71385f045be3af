import { createHash } from 'node:crypto';
import type { EventData, Instruction, OutlayEvent, Tier } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { isPerson, ONE_APPROVER, type ApprovalAudit } from './approval-audit.js';
import { recipientOf } from './bill-keys.js';
import type { Budgets } from './budgets.js';
import type { Reservation } from './caps.js';
import { faultAt, type FaultList, type Place } from './faults.js';

export const RUN_EVENTS = [
  'run.opened',
  'run.decided',
  'run.approved',
  'run.ended',
  'run.completed',
] as const;
export type RunEvent = OutlayEvent<(typeof RUN_EVENTS)[number]>;

interface Item {
  readonly line: number;
  readonly cents: Cents;
  /** Its line in `itemsHash`. */
  readonly text: string;
  /** Set if it is held. */
  readonly tiers: readonly Tier[] | undefined;
}

interface Sum {
  count: number;
  cents: Cents;
}

interface Run extends Pick<EventData<'run.opened'>, 'rootId' | 'mandateId' | 'currency'> {
  /** From 1. Its items remember this and not its id, which altered records could open again. */
  readonly number: number;
  readonly dueMs: number;
  stage: 'deciding' | 'held' | 'allowed' | 'approved';
  /** Those that are held or scheduled, until it is allowed or approved. */
  readonly items: Map<string, Item>;
  /** The root's terms when its last item was decided. */
  terms?: object | undefined;
  /** What it was allowed or approved with. */
  cleared?: Sum & { readonly total: string };
  readonly released: Sum;
}

const NO_TIERS: readonly Tier[] = [];

function textOf(paymentId: string, cents: Cents, instruction: Instruction): string {
  const recipient = recipientOf({ ...instruction, captureId: instruction.captureId?.toUpperCase() });
  // Joined, since a template would keep each part alive by itself.
  return [paymentId, cents, instruction.currency, `${recipient}\n`].join(' ');
}

function sumOf({ items }: Run): Sum {
  let cents = 0n;
  for (const item of items.values()) cents += item.cents;
  return { count: items.size, cents };
}

function hashOf({ items }: Run): string {
  const hash = createHash('sha256');
  for (const { text } of [...items.values()].sort((a, b) => a.line - b.line)) hash.update(text);
  return hash.digest('hex');
}

/** Where an event says something else of a run's items than the records do, as phrases. */
function misstatements(run: Run, stated: { count: number; total: string; itemsHash?: string }): string[] {
  const { count, cents } = run.cleared ?? sumOf(run);
  if (stated.count !== count || centsRoundedUp(stated.total) !== cents)
    return ['states another count or total than its items have'];
  const isBound = stated.itemsHash === undefined || stated.itemsHash === hashOf(run);
  return isBound ? [] : ['is bound to other items than those on record'];
}

function clear(
  run: Run,
  stage: 'allowed' | 'approved',
  { count, total }: { count: number; total: string },
): void {
  Object.assign(run, { stage, cleared: { count, total, cents: centsRoundedUp(total) } });
  run.items.clear();
}

/** Holds each run's decision and approvals to its items, and each item's release to its run. A run that is over is forgotten. */
export class RunAudit {
  private readonly open = new Map<string, Run>();
  private count = 0;

  constructor(
    private readonly faults: FaultList,
    private readonly budgets: Budgets,
    private readonly approvals: ApprovalAudit,
  ) {}

  add(event: RunEvent, place: Place): void {
    const breaches = this.apply(event);
    const message = `The run ${event.data.runId} ${breaches.join(', and ')}.`;
    if (breaches.length > 0) this.faults.add(faultAt(place, 'cap', message));
  }

  /** Takes an item's decision, with its tiers if it is held. Gives its run's number, or -1 if no such run is being decided. */
  addItem(reservation: Reservation, tiers: readonly Tier[] | undefined): number {
    const { paymentId, rootId, instruction, run: { id = '', line = 0 } = {} } = reservation;
    const run = this.open.get(id);
    if (run?.stage !== 'deciding' || run.rootId !== rootId || run.currency !== instruction.currency)
      return -1;
    const cents = centsRoundedUp(instruction.amount);
    const text = textOf(paymentId, cents, instruction);
    run.items.set(paymentId, { line, cents, text, tiers: tiers?.length === 0 ? NO_TIERS : tiers });
    run.terms = this.budgets.rootTermsOf(run.mandateId);
    return run.number;
  }

  removeItem({ paymentId, runId = '' }: EventData<'payment.rejected' | 'payment.hold-expired'>): void {
    this.open.get(runId)?.items.delete(paymentId);
  }

  /** `number` is what `addItem` gave. The breaches are phrases about the payment. */
  release(data: Reservation, number: number, timeMs: number): { breaches: string[]; isApproved: boolean } {
    const run = this.open.get(data.run?.id ?? '');
    if (run?.number !== number)
      return {
        breaches: ['releases an item of a run that has ended, or that it is not in'],
        isApproved: false,
      };
    run.released.count++;
    run.released.cents += centsRoundedUp(data.instruction.amount);
    const breaches = timeMs < run.dueMs ? ["releases it before its run's date"] : [];
    if (!run.cleared) breaches.push('releases it before its run is allowed or fully approved');
    // An approval that is complete stands, whatever tiers come later.
    const [tier] =
      run.stage === 'allowed' ? this.budgets.tiersAbove(run.mandateId, run.cleared?.total ?? '0') : [];
    if (tier) breaches.push(`asks no person, though its run passes ${tier.above} by now`);
    return { breaches, isApproved: run.stage === 'approved' };
  }

  private apply({ type, data }: RunEvent): string[] {
    const run = this.open.get(data.runId);
    if (type === 'run.opened') return run ? ['is opened twice'] : this.begin(data);
    if (run?.rootId !== data.rootId) return ['has a record before it was opened, or after it ended'];
    if (type === 'run.decided')
      return run.stage === 'deciding' ? this.decide(run, data) : ['is decided twice'];
    if (type === 'run.approved')
      return run.stage === 'held' ? this.approve(run, data) : ['is approved while it is not held'];
    this.open.delete(data.runId);
    this.approvals.end(data.runId);
    if (type === 'run.ended') return misstatements(run, data);
    const isCovered = data.count <= run.released.count && centsRoundedUp(data.total) <= run.released.cents;
    return isCovered ? [] : ['is completed with more paid than was released'];
  }

  private begin({ runId, rootId, mandateId, currency, payAt }: EventData<'run.opened'>): string[] {
    this.open.set(runId, {
      number: ++this.count,
      rootId,
      mandateId,
      currency,
      dueMs: payAt ? Date.parse(payAt) : 0,
      stage: 'deciding',
      items: new Map(),
      released: { count: 0, cents: 0n },
    });
    return this.budgets.rootTermsOf(mandateId)
      ? []
      : [`names the mandate ${mandateId}, which no earlier record registers`];
  }

  private decide(run: Run, data: EventData<'run.decided'>): string[] {
    const { runId, verdict, total } = data;
    const breaches = misstatements(run, data);
    const held = [...run.items.values()].filter(({ tiers }) => tiers);
    // After an amendment since its last item, it may have been judged by either version. Its approvals and releases are not.
    const isAmended = run.terms !== this.budgets.rootTermsOf(run.mandateId);
    const passed = isAmended ? [] : this.budgets.tiersAbove(run.mandateId, total);
    if (verdict === 'DENY') this.open.delete(runId);
    else if (verdict === 'HOLD') {
      const own = new Map(
        held.flatMap(({ tiers = [] }) => tiers).map((tier) => [JSON.stringify(tier), tier]),
      );
      this.approvals.require(runId, [ONE_APPROVER, ...passed, ...data.tiers, ...own.values()]);
      run.stage = 'held';
    } else {
      if (passed[0]) breaches.push(`asks no person, though its total passes ${passed[0].above}`);
      if (held.length > 0) breaches.push('asks no person, though it has an item that is held');
      clear(run, 'allowed', data);
    }
    return breaches;
  }

  private approve(run: Run, data: EventData<'run.approved'>): string[] {
    const { runId, review, tiers, total } = data;
    const breaches = misstatements(run, data).map((phrase) => `has an approval that ${phrase}`);
    if (!isPerson(review.by)) breaches.push('has an approval that no person gave');
    this.approvals.require(runId, [...tiers, ...this.budgets.tiersAbove(run.mandateId, total)]);
    this.approvals.give(runId, review);
    if (!data.isLast) return breaches;
    clear(run, 'approved', data);
    return [...breaches, ...this.approvals.end(runId)];
  }
}
