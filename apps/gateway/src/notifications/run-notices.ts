import type { EventData, EventType, NotificationKind, OutlayEvent } from '#contracts';
import { describeTiers } from '#spending';
import type { Notice, NotificationTrigger } from './notice.js';

export const RUN_TYPES: readonly EventType[] = [
  'run.checked',
  'run.decided',
  'run.approved',
  'run.ended',
  'run.completed',
];

type Summary = Pick<EventData<'run.completed'>, 'runId' | 'name' | 'agent' | 'currency' | 'count' | 'total'>;
type Told = Omit<Notice, 'page'> & { readonly kinds: readonly NotificationKind[] };

export const factsOfRun = ({ runId, name, agent, currency, count, total }: Summary): Summary => ({
  runId,
  name,
  agent,
  currency,
  count,
  total,
});

export const titleOfRun = ({ name }: Pick<Summary, 'name'>): string => `The run ${JSON.stringify(name)}`;

export const sizeOfRun = ({ count, total, currency }: Summary): string =>
  `${count} ${count === 1 ? 'payment' : 'payments'} of ${total} ${currency} in all`;

function held(data: EventData<'run.decided'>): Told {
  const { agent, tiers, concerns, expiresAt } = data;
  const why = concerns.map(({ message }) => ` ${message}`).join('');
  const needs = describeTiers(tiers) || 'one person';
  return {
    kinds: ['hold'],
    type: 'run.held',
    title: `${titleOfRun(data)} waits for approval`,
    message: `${agent} proposed ${sizeOfRun(data)}.${why} It needs ${needs}. Unless it is approved, it expires at ${expiresAt}.`,
    facts: { expiresAt, reason: concerns[0]?.reason },
  };
}

function denied(data: EventData<'run.checked' | 'run.decided'>): Told {
  const cause = data.breaches[0] ?? data.shortfalls[0];
  return {
    kinds: ['payment'],
    type: 'run.denied',
    title: `${titleOfRun(data)} was denied`,
    message: `${cause?.message ?? 'Its mandate allows none of its items.'} Nothing was paid.`,
    facts: { reason: cause?.reason },
  };
}

function ended(data: EventData<'run.ended'>): Told {
  const { status, review, message } = data;
  const isByOutlay = review.by.role === 'system';
  const cause =
    status === 'expired' ? 'It was not approved in time.' : (message ?? `${review.by.name} ${status} it.`);
  const paid =
    status === 'stopped' ? 'Its items that were not sent yet will not be paid.' : 'Nothing was paid.';
  return {
    kinds: isByOutlay ? ['hold', 'payment'] : ['payment'],
    type: `run.${status}`,
    title: `${titleOfRun(data)} ${status === 'expired' ? 'expired unapproved' : `was ${status}`}`,
    message: `${cause} It had ${sizeOfRun(data)}. ${paid}`,
    facts: { by: isByOutlay ? undefined : review.by.name },
  };
}

function completed(data: EventData<'run.completed'>): Told {
  const unpaid = Object.entries(data.statuses).filter(([status]) => status !== 'paid');
  const rest = unpaid.map(([status, count]) => `${count} ${status === 'pending' ? 'unclaimed' : status}`);
  return {
    kinds: ['payment'],
    type: 'run.completed',
    title: `${titleOfRun(data)} is completed`,
    message: `It made ${sizeOfRun(data)}.${rest.length > 0 ? ` Not paid: ${rest.join(', ')}.` : ''}`,
    facts: { unpaidCount: unpaid.reduce((sum, [, count]) => sum + count, 0) },
  };
}

function toldOf({ type, data }: OutlayEvent): Told | undefined {
  // Without a key it was a dry run.
  if (type === 'run.checked') return data.idempotency && denied(data);
  if (type === 'run.decided' && data.verdict !== 'ALLOW')
    return data.verdict === 'HOLD' ? held(data) : denied(data);
  if (type === 'run.ended') return ended(data);
  return type === 'run.completed' ? completed(data) : undefined;
}

/** One for each kind. They share a subject, so a receiver that asked for both kinds is told once. */
export function runTriggersOf(event: OutlayEvent): NotificationTrigger[] {
  const told = toldOf(event);
  if (!told) return [];
  const { kinds, facts, ...words } = told;
  const run = factsOfRun(event.data as Summary);
  const notice = { ...words, page: `/runs/${run.runId}`, facts: { ...run, ...facts } };
  return kinds.map((kind) => ({ kind, subject: event.id, agent: run.agent, notice }));
}
