import { randomUUID } from 'node:crypto';
import { invoiceXml, type SampleInvoice } from '#documents/sample';
import type { Agent, Api } from '#testing';

export const ROOMY = { maxPerPayment: '500.00', maxTotal: '9000.00', repeatWindow: undefined };

/** From the payee of an agent's usual terms, under a number that no other has. */
export const billOf = (changes: Partial<SampleInvoice> = {}) => ({
  number: `R-${BigInt(`0x${randomUUID().slice(-12)}`)}`,
  seller: 'The Corner Bookshop',
  total: '119.00',
  ...changes,
});

export const upload = (api: Api, file: string | Buffer, query = '') =>
  api.post(`/v1/documents${query}`, Buffer.from(file));

export async function citing({ api }: Agent, ...files: (string | Buffer | SampleInvoice)[]) {
  const evidence = [];
  for (const file of files) {
    const { body } = await upload(
      api,
      typeof file === 'object' && 'number' in file ? invoiceXml(file) : file,
    );
    evidence.push({ documentId: body.id });
  }
  return { evidence };
}
