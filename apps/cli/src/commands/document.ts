import { readFileSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { API } from '#api';
import type { Document } from '#contracts';
import { DOCUMENT_BYTES } from '#contracts/endpoints';
import { documentName } from '#words';
import { messageOf, UsageError } from '../failure.js';
import { saveAnswer } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeContent } from '../payments/document-text.js';
import { report, section } from '../terminal.js';

function readFile(path: string): Blob {
  try {
    if (path !== '-' && statSync(path).size > DOCUMENT_BYTES)
      throw new Error(`it is larger than ${DOCUMENT_BYTES / 2 ** 20} MiB`);
    return new Blob([readFileSync(path === '-' ? 0 : path)]);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

const describe = (document: Document): string[] => [
  document.id,
  ...section(
    `${documentName(document)}, with the SHA-256 ${document.sha256}`,
    describeContent(document.id, document),
  ),
];

export function addDocument(program: Command): void {
  const group = program.command('document').description('invoices and other files that payments rest on');
  withGatewayOptions(group.command('add'))
    .description('have Outlay read a PDF, an e-invoice or an e-mail, and print the id to give as evidence')
    .argument('<file>')
    .option('--agent <name>', "with a person's key: the agent that may read it and pay it")
    .action(async (file: string, options: GatewayOptions & { agent?: string }) => {
      const call = API.documents.add({ body: readFile(file), query: { agent: options.agent } });
      const document = await Gateway.from(options).send(call);
      report(options, document, describe(document));
    });
  withGatewayOptions(group.command('get'))
    .description('show what Outlay read in a document')
    .argument('<id>')
    .option('--out <file>', 'also save the file')
    .action(async (id: string, options: GatewayOptions & { out?: string }) => {
      const gateway = Gateway.from(options);
      const document = await gateway.send(API.documents.get({ id }));
      if (options.out !== undefined)
        await saveAnswer(options.out, await gateway.open(API.documents.file({ id })));
      report(options, document, describe(document));
    });
  withGatewayOptions(group.command('erase'))
    .description('erase a document, on the record; decisions keep its hash')
    .argument('<id>')
    .option('--reason <text>')
    .action(async (id: string, options: GatewayOptions & { reason?: string }) => {
      const erased = await Gateway.from(options).send(
        API.documents.erase({ id, body: { reason: options.reason } }),
      );
      report(options, erased, `Erased ${erased.id}. The ledger keeps its hash, ${erased.sha256}.`);
    });
}
