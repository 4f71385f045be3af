export const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const LIMITS = { day: 150, perHour: 6, holdAbove: 38, twoPeopleAbove: 55 };
export const allowanceFor = (euros) => Math.max(25, 2 * euros);
export const among = (items, pick) => items[pick % items.length];
/** The executor has heard of these. */
export const OPEN = ['approved', 'pending', 'unknown'];
export const WAITING = ['held', 'scheduled'];

/**
 * The manual's rules again, the slow way: amounts in whole euros, fees in cents, and every sum taken afresh over all payments.
 * A payment's `atMs` is its date, or else the time of its decision.
 */
export class Model {
  nodes = [];
  payments = [];
  runs = [];
  nowMs = Date.parse('2027-03-01T00:00:30Z');
  dates = 0;

  chainOf = (node) => (node.parent ? [...this.chainOf(node.parent), node] : [node]);
  counted = (node, statuses = [...OPEN, ...WAITING, 'paid']) =>
    this.payments.filter(
      (payment) => statuses.includes(payment.status) && this.chainOf(payment.node).includes(node),
    );
  sum = (payments) => payments.reduce((sum, { euros }) => sum + euros, 0);
  cost = (payments) => payments.reduce((sum, { euros, feeCents }) => sum + 100 * euros + feeCents, 0);
  isRevoked = (node) => this.chainOf(node).some(({ revoked }) => revoked);

  /** Each has its own part of a minute, so that none lies on the edge of a window. */
  dateIn = (minutes) => this.nowMs + minutes * MINUTE_MS - 25_000 + 50 * this.dates++;

  draft = (node, euros, invoice, atMs = this.nowMs) => ({
    node,
    euros,
    invoice,
    atMs,
    feeCents: allowanceFor(euros),
  });

  /** What each window of this length that holds `atMs` has in it. The fullest ends at a payment. */
  windowsOver(payments, atMs, lengthMs) {
    const ends = payments.map((each) => each.atMs).filter((endMs) => endMs > atMs && endMs < atMs + lengthMs);
    return [atMs, ...ends].map((endMs) =>
      payments.filter((each) => each.atMs > endMs - lengthMs && each.atMs <= endMs),
    );
  }

  /** The caps that payments of one node and one time do not fit together, in the order of the rules. */
  capsPassedBy(drafts) {
    const [{ node, atMs }] = drafts;
    const all = this.counted(this.nodes[0]);
    const sameDay = all.filter((each) => Math.floor(each.atMs / DAY_MS) === Math.floor(atMs / DAY_MS));
    return Object.entries({
      total: this.chainOf(node).some(
        (each) => this.cost([...this.counted(each), ...drafts]) > 100 * each.total,
      ),
      period: this.cost([...sameDay, ...drafts]) > 100 * LIMITS.day,
      count: this.windowsOver(all, atMs, HOUR_MS).some(
        ({ length }) => length + drafts.length > LIMITS.perHour,
      ),
    }).flatMap(([cap, isPassed]) => (isPassed ? cap : []));
  }

  isTooLarge = ({ node, euros }) => this.chainOf(node).some(({ total }) => euros > Math.min(40, total));
  isDuplicate = ({ invoice }, others) => invoice && others.some((each) => each.invoice === invoice);
  isAlike = (one, other) => one.euros === other.euros && !(one.invoice && other.invoice);
  isRepeat = (draft, others) =>
    others.some((each) => this.isAlike(each, draft) && Math.abs(each.atMs - draft.atMs) < HOUR_MS);
  wasRejected = ({ invoice }) =>
    invoice && this.payments.some((each) => each.wasRejected && each.invoice === invoice);

  passesTier(drafts) {
    const unattended = this.counted(this.nodes[0]).filter(({ verdict }) => verdict === 'ALLOW');
    return this.windowsOver(unattended, drafts[0].atMs, DAY_MS).some(
      (window) => this.sum([...window, ...drafts]) > LIMITS.holdAbove,
    );
  }

  verdictFor(draft) {
    const all = this.counted(this.nodes[0]);
    if (this.isRevoked(draft.node)) return 'revoked';
    if (this.isTooLarge(draft)) return 'per_payment';
    const [cap] = this.capsPassedBy([draft]);
    if (cap) return cap;
    if (this.isDuplicate(draft, all)) return 'duplicate';
    if (this.isRepeat(draft, all)) return 'possible_duplicate';
    if (this.wasRejected(draft)) return 'rejected_before';
    return this.passesTier([draft]) ? 'HOLD' : 'ALLOW';
  }

  /** `kept` are the items that no rule refuses. In a run, a repeat is for a person to judge. */
  judgeRun(drafts) {
    if (this.isRevoked(drafts[0].node)) return { verdict: 'DENY', kept: [], caps: [] };
    const all = this.counted(this.nodes[0]);
    const [kept, refused] = [[], []];
    for (const draft of drafts)
      if (this.isTooLarge(draft)) refused.push({ line: draft.line, reason: 'per_payment' });
      else if (this.isDuplicate(draft, [...all, ...kept]))
        refused.push({ line: draft.line, reason: 'duplicate' });
      else kept.push(draft);
    const caps = kept.length > 0 ? this.capsPassedBy(kept) : [];
    if (kept.length === 0 || caps.length > 0) return { verdict: 'DENY', kept: [], refused, caps };
    const isHeld =
      this.passesTier(kept) ||
      kept.some(
        (each, at) => this.isRepeat(each, [...all, ...kept.slice(0, at)]) || this.wasRejected(each),
      ) ||
      this.mostlyRepeatsRun(drafts);
    return { verdict: isHeld ? 'HOLD' : 'ALLOW', kept, refused, caps };
  }

  /** Most of it is in the runs within five days of it, or most of one of those is in it. What a person refused still counts. */
  mostlyRepeatsRun(drafts) {
    const near = this.runs.filter(({ atMs }) => Math.abs(atMs - drafts[0].atMs) < 5 * DAY_MS);
    const twinsIn = (runs) => {
      const counted = this.counted(this.nodes[0]);
      const items = this.payments.filter(
        (each) => runs.includes(each.run) && (each.run.isRefused || counted.includes(each)),
      );
      return drafts.filter((draft) => items.some((each) => this.isAlike(each, draft))).length;
    };
    return 2 * twinsIn(near) > drafts.length || near.some((run) => 2 * twinsIn([run]) > run.itemCount);
  }

  itemsOf = (run, statuses) =>
    this.payments.filter((each) => each.run === run && statuses.includes(each.status));

  /** What the executor has heard of is the executor's to end. */
  endRun(run, status, isRefused = false) {
    Object.assign(run, { status, isRefused });
    for (const item of this.itemsOf(run, WAITING))
      Object.assign(item, { status: 'rejected', wasRejected: status === 'rejected' });
  }

  /** Releases what is due, and completes the runs that have nothing open. Gives what it released. */
  moveOn() {
    const due = this.counted(this.nodes[0], ['scheduled']).filter(({ atMs }) => atMs <= this.nowMs);
    for (const payment of due) payment.status = 'approved';
    for (const run of this.runs)
      if (['scheduled', 'paying'].includes(run.status) && run.atMs <= this.nowMs)
        run.status = this.itemsOf(run, OPEN).length > 0 ? 'paying' : 'completed';
    return due;
  }
}
