import type { Command } from 'commander';
import { API } from '#api';
import type { OpenMandateUse, RevokedOpenMandate } from '#contracts';
import { UsageError } from '../failure.js';
import { readTextFile } from '../files.js';
import { Gateway, withGatewayOptions, type GatewayOptions } from '../gateway.js';
import { describeRecall } from '../payments/stop-text.js';
import { report } from '../terminal.js';

const MANDATE_HELP = "a payment's openMandateId, or a file with the open mandate or a chain";

async function idOf(mandate: string): Promise<string> {
  const { OPEN_MANDATE_ID } = await import('#contracts');
  if (OPEN_MANDATE_ID.test(mandate)) return mandate;
  const token = readTextFile(mandate).replace(/\s/g, '');
  if (!/^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+~/.test(token))
    throw new UsageError(`${mandate} does not hold an SD-JWT.`);
  return (await import('#spending')).openMandateIdOf(token);
}

function show(options: GatewayOptions, use: OpenMandateUse | RevokedOpenMandate): void {
  const { id, revokedAt, used, occurrences, inFlight } = use;
  report(
    options,
    use,
    `${id} ${revokedAt === null ? 'is not revoked' : `was revoked at ${revokedAt}`}.`,
    `Payments reserved or paid: ${occurrences}${used.map(({ amount, currency }) => `, ${amount} ${currency}`).join('')}`,
    'recall' in use
      ? describeRecall(use)
      : inFlight.map(
          (each) => `May still complete: ${each.id}, ${each.amount} ${each.currency}, ${each.status}`,
        ),
  );
}

export function addAp2(program: Command): void {
  const ap2 = program.command('ap2').description('open AP2 mandates, and receipts');
  withGatewayOptions(ap2.command('show'))
    .description('show what has been used of an open mandate')
    .argument('<mandate>', MANDATE_HELP)
    .action(async (mandate: string, options: GatewayOptions) =>
      show(options, await Gateway.from(options).send(API.ap2.get({ id: await idOf(mandate) }))),
    );
  withGatewayOptions(ap2.command('revoke'))
    .description('revoke an open mandate for good, and end its holds and unsent payments')
    .argument('<mandate>', MANDATE_HELP)
    .option('--reason <text>', 'kept in the ledger')
    .action(async (mandate: string, options: GatewayOptions & { reason?: string }) => {
      const call = API.ap2.revoke({ id: await idOf(mandate), body: { reason: options.reason } });
      show(options, await Gateway.from(options).send(call));
    });
  withGatewayOptions(ap2.command('receipt <payment-id>'))
    .description("print AP2's signed receipt for a payment that has ended")
    .action(async (id: string, options: GatewayOptions) => {
      const answer = await Gateway.from(options).send(API.ap2.receipt({ id }));
      report(options, answer, answer.receipt);
    });
}
