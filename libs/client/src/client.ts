import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { API, itemsOf, type Call } from '#api';
import type {
  Capture,
  Check,
  DirectoryPayee,
  Document,
  PayeeRequest,
  StatusChanges,
  Jwks,
  LIMITS,
  Mandate,
  OpenedTask,
  Page,
  Payment,
  PaymentStatus,
  Proposal,
  Rule,
  Run,
  RunCheck,
  RunRequest,
  RunStatus,
  StopReport,
  TaskRequest,
  Verdict,
} from '#contracts';
import { Connection, type ClientOptions } from './connection.js';

export interface WaitOptions {
  /** How long to wait for the outcome. When the time is up, the payment is returned as it stands. */
  readonly waitSeconds?: number;
  readonly signal?: AbortSignal;
}

export interface PayOptions extends WaitOptions {
  /** Made for you, and reused on every retry. Give your own to be safe across a restart of your program too. */
  readonly idempotencyKey?: string;
}

export interface PaymentFilters {
  readonly task?: string;
  readonly mandateId?: string;
  readonly mandateName?: string;
  readonly invoice?: string;
  readonly payee?: string;
  readonly audience?: string;
  readonly captureId?: string;
  readonly minAmount?: string;
  readonly maxAmount?: string;
  readonly verdict?: Verdict;
  readonly rule?: Rule;
  readonly status?: PaymentStatus;
  /** Only approved payments that wait for a pause or the freeze to be lifted. */
  readonly waiting?: 'true';
  readonly from?: string;
  readonly to?: string;
}

export interface RunFilters {
  readonly status?: RunStatus;
  /** An id or a name. */
  readonly mandateId?: string;
}

export interface PayeeFilters {
  readonly search?: string;
  readonly group?: string;
  readonly status?: DirectoryPayee['status'];
}

const LONGEST_WAIT_SECONDS: typeof LIMITS.waitSeconds = 60;
/** Outlay is at work on these. A hold and an order wait for a person, and a scheduled payment for its date. */
const UNDER_WAY: readonly PaymentStatus[] = ['approved', 'pending', 'unknown'];
const OPEN: readonly PaymentStatus[] = [...UNDER_WAY, 'held', 'scheduled', 'awaiting_payer'];
const RUN_UNDER_WAY: readonly RunStatus[] = ['deciding', 'paying'];
const RUN_OPEN: readonly RunStatus[] = [...RUN_UNDER_WAY, 'held', 'scheduled'];
const RUN_PAUSE_MS = { first: 200, longest: 3_000 };

export class OutlayClient {
  private readonly connection: Connection;

  constructor(options: ClientOptions) {
    this.connection = new Connection(options);
  }

  /** Resolves for every verdict, `DENY` too. It waits neither for a person nor for a `payAt`. */
  async pay(
    proposal: Proposal,
    { idempotencyKey = randomUUID(), waitSeconds = 0, signal }: PayOptions = {},
  ): Promise<Payment> {
    const call = API.proposals.pay({ body: proposal, headers: { 'Idempotency-Key': idempotencyKey } });
    const decided = await this.connection.send(call, { signal });
    // The decision stands whatever happens to the wait; throwing now would invite paying again.
    return this.follow(decided, UNDER_WAY, { waitSeconds, signal }).catch(() => decided);
  }

  /** The verdict that `pay` would give now. Nothing is reserved. */
  check(proposal: Proposal): Promise<Check> {
    return this.connection.send(API.proposals.check({ body: proposal }));
  }

  payment(id: string): Promise<Payment> {
    return this.read(id, 0);
  }

  /** Waits through a hold and for a `payAt` too, but returns when an order first needs its payer. */
  async waitForOutcome(
    id: string,
    { waitSeconds = LONGEST_WAIT_SECONDS, signal }: WaitOptions = {},
  ): Promise<Payment> {
    const payment = await this.read(id, 0, signal);
    const statuses =
      payment.status === 'awaiting_payer' ? OPEN : OPEN.filter((status) => status !== 'awaiting_payer');
    return this.follow(payment, statuses, { waitSeconds, signal });
  }

  payments(filters: PaymentFilters = {}): AsyncGenerator<Payment> {
    return this.list(API.payments.list({ query: filters }));
  }

  /** Changes of status after the cursor. Store `next` once you have acted on the items, and a restart misses none. */
  events(cursor?: string, { waitSeconds, signal }: WaitOptions = {}): Promise<StatusChanges> {
    const wait = Math.min(waitSeconds ?? 0, LONGEST_WAIT_SECONDS) || undefined;
    return this.connection.send(API.payments.events({ query: { cursor: cursor ?? '', wait } }), { signal });
  }

  /** Cancels a payment that is held, scheduled, or approved and not sent yet. One that PayPal may have is refused with 409. */
  cancel(id: string, note?: string): Promise<Payment> {
    return this.connection.send(API.payments.cancel({ id, body: { note } }));
  }

  /** Proposes many payments as one run. As `pay`, it resolves for every verdict, and waits neither for a person nor for a date. */
  createRun(request: RunRequest, { idempotencyKey = randomUUID(), ...wait }: PayOptions = {}): Promise<Run> {
    return this.decideRun(
      API.runs.create({ body: request, headers: { 'Idempotency-Key': idempotencyKey } }),
      wait,
    );
  }

  /** A dry run: what `createRun` would answer now. Nothing is reserved. */
  checkRun(request: RunRequest): Promise<RunCheck> {
    const headers = { 'Idempotency-Key': randomUUID() };
    return this.connection.send(API.runs.create({ body: request, query: { dryRun: 'true' }, headers }));
  }

  run(id: string): Promise<Run> {
    return this.connection.send(API.runs.get({ id }));
  }

  runs(filters: RunFilters = {}): AsyncGenerator<Run> {
    return this.list(API.runs.list({ query: filters }));
  }

  /** Waits through a hold and for a date too. When the time is up, the run is returned as it stands. */
  async waitForRun(
    id: string,
    { waitSeconds = LONGEST_WAIT_SECONDS, signal }: WaitOptions = {},
  ): Promise<Run> {
    const run = await this.connection.send(API.runs.get({ id }), { signal });
    return this.followRun(run, RUN_OPEN, { waitSeconds, signal });
  }

  /** In the order of their lines. */
  runItems(id: string, { status }: { readonly status?: PaymentStatus } = {}): AsyncGenerator<Payment> {
    return this.list(API.runs.items({ id, query: { status, limit: 500 } }));
  }

  /** Ends every item that is unsent. `inFlight` lists those that PayPal may have. */
  stopRun(id: string, note?: string): Promise<Run & StopReport> {
    return this.connection.send(API.runs.stop({ id, body: { note } }));
  }

  /** Proposes the items that failed or came back as a new run, and gives that. */
  retryRun(id: string, { idempotencyKey = randomUUID(), ...wait }: PayOptions = {}): Promise<Run> {
    return this.decideRun(API.runs.retry({ id, headers: { 'Idempotency-Key': idempotencyKey } }), wait);
  }

  /** Has Outlay read a bill's file. Give `{ documentId: id }` as evidence. The same bytes always get the same id. */
  addDocument(file: Uint8Array | Blob): Promise<Document> {
    return this.connection.send(API.documents.add({ body: new Blob([file]) }));
  }

  document(id: string): Promise<Document> {
    return this.connection.send(API.documents.get({ id }));
  }

  capture(id: string): Promise<Capture> {
    return this.connection.send(API.payments.capture({ id }));
  }

  payees(filters: PayeeFilters = {}): AsyncGenerator<DirectoryPayee> {
    return this.list(API.payees.list({ query: filters }));
  }

  requestPayee(request: PayeeRequest): Promise<DirectoryPayee> {
    return this.connection.send(API.payees.ask({ body: request }));
  }

  /** By id or by name. */
  mandate(id: string): Promise<Mandate> {
    return this.connection.send(API.mandates.get({ id }));
  }

  async mandates(): Promise<Mandate[]> {
    const mandates: Mandate[] = [];
    for await (const mandate of this.list(API.mandates.list())) mandates.push(mandate);
    return mandates;
  }

  openTask(mandateId: string, request: TaskRequest): Promise<OpenedTask> {
    return this.connection.send(API.mandates.openTask({ id: mandateId, body: request }), {
      repeatable: false,
    });
  }

  /** Keep these, and `verifyReceipt` needs no gateway. */
  receiptKeys(): Promise<Jwks> {
    return this.connection.send(API.keys.receiptKeys());
  }

  private read(id: string, waitSeconds: number, signal?: AbortSignal): Promise<Payment> {
    return this.connection.send(API.payments.get({ id, query: { wait: waitSeconds || undefined } }), {
      signal,
    });
  }

  private async follow(
    first: Payment,
    statuses: readonly PaymentStatus[],
    { waitSeconds = 0, signal }: WaitOptions,
  ): Promise<Payment> {
    const deadline = Date.now() + 1_000 * waitSeconds;
    let payment = first;
    // Waits start short, because one that begins just after an order was made lasts until its payer acts.
    for (let seconds = 1; statuses.includes(payment.status) && Date.now() < deadline; seconds *= 2) {
      const left = Math.ceil((deadline - Date.now()) / 1_000);
      payment = await this.read(payment.id, Math.min(seconds, left, LONGEST_WAIT_SECONDS), signal);
    }
    return payment;
  }

  private async decideRun(call: Call<RunCheck>, wait: WaitOptions): Promise<Run> {
    const decided = (await this.connection.send(call, { signal: wait.signal })) as Run;
    // As in `pay`, the decision stands whatever happens to the wait.
    return this.followRun(decided, RUN_UNDER_WAY, wait).catch(() => decided);
  }

  private async followRun(
    first: Run,
    statuses: readonly RunStatus[],
    { waitSeconds = 0, signal }: WaitOptions,
  ): Promise<Run> {
    const deadline = Date.now() + 1_000 * waitSeconds;
    const { id } = first;
    let run = first;
    for (
      let pauseMs = RUN_PAUSE_MS.first;
      statuses.includes(run.status) && Date.now() < deadline;
      pauseMs *= 1.5
    ) {
      await sleep(Math.min(pauseMs, RUN_PAUSE_MS.longest, deadline - Date.now()), undefined, { signal });
      run = await this.connection.send(API.runs.get({ id, query: { review: 'false' } }), { signal });
    }
    // The quick reading leaves out the refused lines.
    return run === first ? run : this.connection.send(API.runs.get({ id }), { signal });
  }

  private list<Item>(list: Call<Page<Item>>): AsyncGenerator<Item> {
    return itemsOf(list, (call) => this.connection.send(call));
  }
}
