import type { Concern, EventData, OutlayEvent, Review, RunStatus, Tier } from '#contracts';
import { formatAmount } from '#money';
import type { GivenApproval } from '#spending';

export type RunEvent =
  OutlayEvent<`run.${'checked' | 'opened' | 'decided' | 'approved' | 'ended' | 'completed'}`>;

type Checked = EventData<'run.checked'>;
export type RunJudgement = Pick<
  Checked,
  'verdict' | 'count' | 'total' | 'fees' | 'refusedCount' | 'breaches' | 'shortfalls' | 'tiers' | 'concerns'
>;
export type RunHeader = Omit<Checked, keyof RunJudgement | 'refused'>;

/** What a run's own events add up to. Its items are payments. */
export interface RunState extends RunHeader {
  readonly stream: string;
  readonly createdAt: string;
  /** `scheduled` lasts until it is completed. From its date on it is shown as `paying`. */
  readonly status: Exclude<RunStatus, 'paying'>;
  readonly mustHold?: boolean;
  readonly expiresAt?: string;
  readonly judgement?: RunJudgement;
  /** Of a run that has no items on the record. */
  readonly refused?: Checked['refused'];
  readonly concerns: readonly Concern[];
  readonly tiers: readonly Tier[];
  readonly given: readonly GivenApproval[];
  /** When it was allowed, or had its last approval. */
  readonly clearedAt?: string | undefined;
  /** As of its last decision, approval or end. */
  readonly count: number;
  readonly total: string;
  readonly ending?: { readonly review: Review; readonly message?: string | undefined };
}

export const isOpen = ({ status }: RunState): boolean => ['deciding', 'held', 'scheduled'].includes(status);

const DECIDED = { ALLOW: 'scheduled', HOLD: 'held', DENY: 'denied' } as const;

function judged(
  data: RunJudgement,
): Pick<RunState, 'status' | 'judgement' | 'concerns' | 'tiers' | 'count' | 'total'> {
  const { verdict, count, total, fees, refusedCount, breaches, shortfalls, tiers, concerns } = data;
  const judgement = { verdict, count, total, fees, refusedCount, breaches, shortfalls, tiers, concerns };
  return { status: DECIDED[verdict], judgement, concerns, tiers, count, total };
}

export function evolveRun(before: RunState | undefined, event: RunEvent): RunState {
  const { type, data, time, streamid: stream } = event;
  if (type === 'run.checked') return { ...data, stream, createdAt: time, given: [], ...judged(data) };
  if (type === 'run.opened') {
    const nothing = { tiers: [], given: [], count: 0, total: formatAmount(0n, data.currency) };
    return { ...data, stream, createdAt: time, status: 'deciding', ...nothing };
  }
  if (!before) throw new RangeError(`${data.runId} was never opened`);
  switch (type) {
    case 'run.decided':
      return { ...before, ...judged(data), clearedAt: data.verdict === 'ALLOW' ? time : undefined };
    case 'run.approved': {
      const { review, tiers, isLast, count, total } = data;
      const given = [...before.given, { ...review, at: time }];
      return {
        ...before,
        tiers,
        given,
        count,
        total,
        ...(isLast && { status: 'scheduled', clearedAt: time }),
      };
    }
    case 'run.ended': {
      const { status, review, message, count, total } = data;
      return { ...before, status, ending: { review, message }, count, total };
    }
    case 'run.completed':
      return { ...before, status: 'completed' };
  }
}

/** What most of its events begin with. */
export function summaryOf({
  runId,
  stream,
  name,
  agent,
  currency,
  count,
  total,
}: RunState): Omit<EventData<'run.completed'>, 'statuses'> {
  return { runId, rootId: stream, name, agent, currency, count, total };
}

/** Names that differ only in case or spacing are one name. */
export const nameKeyOf = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/[\s\p{Cf}]+/gu, ' ')
    .trim()
    .toLowerCase();
