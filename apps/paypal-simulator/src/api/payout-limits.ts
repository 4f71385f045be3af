import type { onRequestHookHandler, onSendHookHandler } from 'fastify';
import type { Books } from '../books/books.js';
import { refusal } from './errors.js';

/** Counts the calls that were let in during the last minute, and those of them that were refused. */
export function payoutLimits(books: Books): { onRequest: onRequestHookHandler; onSend: onSendHookHandler } {
  let calls: number[] = [];
  let refusals: number[] = [];
  const isRecent = (at: number): boolean => books.now() - at < 60_000;
  return {
    onRequest: (_request, _reply, done) => {
      const { payoutPostsPerMinute, payoutRefusalsPerMinute } = books.settings;
      calls = payoutPostsPerMinute > 0 ? calls.filter(isRecent) : [];
      refusals = payoutRefusalsPerMinute > 0 ? refusals.filter(isRecent) : [];
      if (payoutRefusalsPerMinute > 0 && refusals.length >= payoutRefusalsPerMinute)
        throw refusal(429, 'RATE_LIMIT_VALIDATION_FAILURES', 'Too many requests failed validation.');
      if (payoutPostsPerMinute === 0) return done();
      if (calls.length >= payoutPostsPerMinute)
        throw refusal(429, 'RATE_LIMIT_REACHED', 'Too many requests.');
      calls.push(books.now());
      done();
    },
    onSend: (_request, { statusCode }, payload, done) => {
      if (books.settings.payoutRefusalsPerMinute > 0 && [400, 422].includes(statusCode))
        refusals.push(books.now());
      done(null, payload);
    },
  };
}
