import type { DomainEvent, EventData } from '#contracts';

export type DirectiveEvent = DomainEvent<`sending.${'stopped' | 'released' | 'renewed' | 'lapsed'}`>;

export type Ending = Pick<EventData<'sending.stopped'>, 'cause' | 'message' | 'by'>;

/** What `mandate-policy` has said of one payment since it approved it. */
export interface Directive {
  readonly ending?: Ending;
  readonly isWaiting?: boolean;
  /** `mandate-policy` will renew it or let it lapse, so its deadline alone does not end it. */
  readonly isRenewable?: boolean;
  /** It waited for a stop, during which its mandate may have changed. */
  readonly wasReleased?: boolean;
  /** In place of the approval's, in epoch milliseconds. */
  readonly deadline?: number;
  /** Why it is not renewed again. */
  readonly lapse?: string;
}

export function evolveDirective(directive: Directive, { type, data }: DirectiveEvent): Directive {
  if (directive.ending) return directive;
  switch (type) {
    case 'sending.stopped': {
      const { effect, cause, message, by } = data;
      return effect === 'end' ? { ending: { cause, message, by } } : { ...directive, isWaiting: true };
    }
    case 'sending.released':
      return { deadline: directive.deadline, isRenewable: true, wasReleased: true };
    case 'sending.renewed':
      return { ...directive, isRenewable: true, deadline: Date.parse(data.deadline), lapse: undefined };
    case 'sending.lapsed':
      return { ...directive, isRenewable: false, lapse: data.message };
  }
}
