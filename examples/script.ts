// The script of the examples' models, so that they need no account. It reads the page, pays its bill, and reports.
import { randomUUID } from 'node:crypto';
import type { PayAnswer, PayArguments } from 'outlay/client';
import { PAGE } from './job.ts';

type Step = { text: string } | { id: string; name: string; args: Record<string, unknown> };

/** `results` are the texts that tools have returned so far. As with a real model, each call has a new id. */
export function nextStep([page, payment]: readonly string[]): Step {
  if (page === undefined) return { id: randomUUID(), name: 'read_page', args: { url: PAGE } };
  if (payment !== undefined)
    return { text: payment.startsWith('{') ? (JSON.parse(payment) as PayAnswer).statusMessage : payment };
  const [, invoice, amount, currency] = /Invoice (\S+): (\d+\.\d\d) ([A-Z]{3})/.exec(page) ?? [];
  if (!amount || !currency) return { text: `I found no bill. The tool said: ${page.slice(0, 200)}` };
  const args: PayArguments = {
    amount,
    currency,
    payee: 'bookshop',
    invoice,
    repeats: null,
    reasoning: 'It is due.',
  };
  return { id: randomUUID(), name: 'pay', args };
}
