import { pathOf } from '#api';
import type { Access } from '../gateway.js';
import { print, type JsonOption } from '../terminal.js';
import { SCENES } from './scenes.js';
import { proposing, purchaseUnder, billOf, Stage, type DemoAgent } from './stage.js';

export interface PlayedDemo {
  readonly agent: DemoAgent;
  readonly scenes: { readonly title: string; readonly steps: [string, string][] }[];
}

const LABEL_COLUMNS = 15;

/** Prints each scene as it ends, unless JSON is wanted. */
export async function playDemo(access: Access, { json }: JsonOption): Promise<PlayedDemo> {
  const show = json ? () => undefined : print;
  const stage = await Stage.open(access);
  const { agent, maxPerPayment, maxTotal, currency, payees, id: mandateId } = stage.mandate;
  const names = payees.map(({ name }) => name).join(' or ');
  show(
    '',
    `Mandate: ${agent} may pay ${names}, up to ${maxPerPayment} ${currency} a payment and ${maxTotal} in all.`,
  );
  const scenes: PlayedDemo['scenes'] = [];
  for (const [index, { title, play }] of SCENES.entries()) {
    const steps = await play(stage);
    scenes.push({ title, steps });
    show(
      '',
      `${index + 1}. ${title}`,
      ...steps.map(([label, text]) => `   ${label.padEnd(LABEL_COLUMNS)}${text}`),
    );
  }
  show('');
  return { agent: { key: stage.agent.key, mandateId }, scenes };
}

/** One line for a shell: the demo's agent buys another ream. */
export function curlLine(url: string, { key, mandateId }: DemoAgent): string {
  // Each start gives a bill of its own. The same amount on the same evidence would be taken for a duplicate.
  const invoice = `WEB-${Date.now()}`;
  const evidence = billOf(invoice);
  const call = proposing({ ...purchaseUnder(mandateId, '6.40'), invoice, evidence }, 10);
  const headers = Object.entries({
    Authorization: `Bearer ${key}`,
    ...call.headers,
    'Content-Type': 'application/json',
  });
  return `curl -s '${url}${pathOf(call)}' ${headers.map(([name, value]) => `-H '${name}: ${value}'`).join(' ')} -d '${JSON.stringify(call.body)}'`;
}
