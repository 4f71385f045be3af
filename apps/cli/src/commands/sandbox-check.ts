import type { Command } from 'commander';
import { DECIMAL_PATTERN, hasValidPrecision, isPayPalCurrency, toCents } from '#money';
import { reportChecks } from '../checks/result.js';
import { UsageError } from '../failure.js';
import { printError, type JsonOption } from '../terminal.js';

interface Options extends JsonOption {
  readonly receiver: string;
  readonly amount: string;
  readonly currency: string;
  readonly capture?: string;
  readonly waitForPayer: string;
  readonly waitForEvent: string;
}

export function addSandboxCheck(program: Command): void {
  program
    .command('sandbox-check')
    .description("move a little test money in PayPal's sandbox, to see whether it behaves as Outlay assumes")
    .requiredOption('--receiver <account>', 'the e-mail address of another sandbox account')
    .option('--amount <amount>', 'how much to move on each rail', '1.00')
    .option('--currency <code>', 'a currency that the account holds', 'USD')
    .option('--wait-for-payer <seconds>', 'wait for you to approve the order, then capture it', '0')
    .option('--wait-for-event <seconds>', "how long to wait for the payout's event to be listed", '200')
    .option('--capture <id>', 'a capture that the account received, to refund')
    .option('--json', 'print JSON')
    .action(sandboxCheck);
}

async function sandboxCheck(options: Options): Promise<void> {
  const { isPayPalId, PayPalClient, payPalConnectionOf, readPayPalSettings } = await import('#paypal-client');
  const { checkSandbox } = await import('../checks/sandbox.js');
  const { amount, currency, capture, waitForPayer, waitForEvent } = options;
  if (!isPayPalCurrency(currency))
    throw new UsageError('--currency must be a code that PayPal takes, such as USD.');
  if (!DECIMAL_PATTERN.test(amount) || !hasValidPrecision(amount, currency) || toCents(amount) <= 0n) {
    throw new UsageError(`--amount must be a positive amount of ${currency}, such as 1.`);
  }
  if (!/^\d{1,5}$/.test(waitForPayer)) throw new UsageError('--wait-for-payer must be a number of seconds.');
  if (!/^\d{1,5}$/.test(waitForEvent)) throw new UsageError('--wait-for-event must be a number of seconds.');
  if (capture !== undefined && !isPayPalId(capture))
    throw new UsageError('--capture must be a PayPal capture id.');
  const settings = readPayPalSettings(process.env);
  if (settings.paypalEnvironment === 'live') {
    throw new UsageError(
      'This check moves money, so it never runs live. Set OUTLAY_PAYPAL_ENVIRONMENT to sandbox.',
    );
  }
  const paypal = new PayPalClient(payPalConnectionOf(settings));
  try {
    reportChecks(
      options,
      await checkSandbox(paypal, {
        ...options,
        waitForPayerSeconds: Number(waitForPayer),
        waitForEventSeconds: Number(waitForEvent),
        tell: printError,
      }),
    );
  } finally {
    await paypal.close();
  }
}
