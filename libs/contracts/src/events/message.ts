import { z } from 'zod';
import type { SignedText } from '#signing';
import type { ServiceName } from '../topics.js';

export interface CloudEvent<Type extends string = string, Data = unknown> extends Readonly<
  z.infer<typeof CloudEventEnvelope>
> {
  readonly type: Type;
  readonly data: Data;
}

export const CloudEventEnvelope = z.object({
  specversion: z.literal('1.0'),
  id: z.uuid(),
  /** `urn:outlay:<deployment>:<service>`; see `sourceOf`. */
  source: z.string(),
  type: z.string(),
  time: z.iso.datetime(),
  /** Unique within the source. */
  streamid: z.string(),
  /** Gapless, from 1. */
  streamposition: z.int().min(1),
  partitionkey: z.string(),
  /** The id of the event that this one answers. */
  causationid: z.uuid().optional(),
  traceparent: z.string().optional(),
  data: z.unknown(),
});

export function sourceOf(deployment: string, service: ServiceName): string {
  return `urn:outlay:${deployment}:${service}`;
}

const HEAD = '{"event":';
const TAIL = /^,"kid":"([\w-]{1,64})","signature":"([\w-]{86})"\}$/;

/** What is stored and sent: canonical JSON that holds the event's signed bytes untouched. */
export function toMessage({ text, kid, signature }: SignedText): string {
  return `${HEAD}${text},"kid":"${kid}","signature":"${signature}"}`;
}

/** Cuts the signed bytes out of a message. Parsing and printing them again could change them. */
export function fromMessage(message: string): SignedText | undefined {
  const tailAt = message.lastIndexOf(',"kid":"');
  const [, kid, signature] = TAIL.exec(message.slice(tailAt)) ?? [];
  if (!message.startsWith(HEAD) || kid === undefined || signature === undefined) return undefined;
  return { text: message.slice(HEAD.length, tailAt), kid, signature };
}
