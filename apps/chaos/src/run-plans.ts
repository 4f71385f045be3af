import type { RunLine } from './evidence.js';
import type { Random } from './random.js';

/** What becomes of a run, by its agent's doing and the approvers'. */
export interface RunStory {
  /** How many people its total asks for. */
  readonly approvers: 0 | 1 | 2;
  /** What the approvers do if it is held. By default they approve it. */
  readonly answer?: 'strike' | 'reject' | 'stop';
  readonly isDated?: boolean;
  /** An admin stops it about when it is released, and later retries it. */
  readonly isStoppedWhilePaying?: boolean;
  /** PayPal refuses one item, and the agent later retries the run. */
  readonly hasFailure?: boolean;
}

export interface RunPlan extends RunStory {
  readonly lines: readonly (RunLine & { readonly payee: string })[];
}

const STORIES: readonly RunStory[] = [
  { approvers: 0, isStoppedWhilePaying: true },
  { approvers: 2, answer: 'strike' },
  { approvers: 0, hasFailure: true },
  { approvers: 2, answer: 'reject' },
  { approvers: 0, isDated: true },
  { approvers: 1, answer: 'stop' },
  { approvers: 2 },
  { approvers: 0, isDated: true, isStoppedWhilePaying: true },
  { approvers: 1, isDated: true, answer: 'strike' },
  { approvers: 0 },
];

/** A total above the first takes one person, and above the second two. */
export const RUN_TIER_CENTS = [3_000, 6_000];
const ITEMS = 5;
const INSTRUCTORS = ['ada', 'ben', 'cyd', 'dee', 'eli'];
/** The simulator refuses this receiver, and names its item. */
const REFUSED = 'refused';
export const RUN_PAYEES = [...INSTRUCTORS, REFUSED];
export const accountOf = (payee: string): string => `${payee}@school.example`;

/** No item has an invoice, so nothing but the run keeps it from being paid twice. */
export function planRun(random: Random): RunPlan {
  const story = random.inTurn('story', STORIES);
  const least = (RUN_TIER_CENTS[story.approvers - 1] ?? 0) / ITEMS;
  const payees = [
    ...random.shuffled(INSTRUCTORS).with(0, story.hasFailure ? REFUSED : random.pick(INSTRUCTORS)),
    ...(random.chance(40) ? ['unlisted'] : []),
  ];
  const lines = random.shuffled(payees).map((payee, at) => ({
    line: at + 1,
    payee,
    cents: least + 100 + random.below(500),
    receiver: accountOf(payee),
  }));
  return { ...story, lines };
}

/** A few seconds ahead: for the request, and by the workload's clock. */
export function dateAhead(random: Random): { payAt: string; notBeforeMs: number } {
  const aheadMs = 1_500 + random.below(2_500);
  const notBeforeMs = performance.now() + aheadMs;
  return { payAt: new Date(Date.now() + aheadMs + 1).toISOString(), notBeforeMs };
}
