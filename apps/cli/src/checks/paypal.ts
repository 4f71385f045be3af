import type { ServiceName } from '#contracts';
import { causeOf } from '#eventing';
import { PayPalClient, payPalConnectionOf, readPayPalSettings, type PayPalConnection } from '#paypal-client';
import { IsHttpUrl, OptionalSetting, readSettings, type Environment } from '#settings';
import { isSet } from '../single-process/settings.js';
import { checkPayPalAccess } from './paypal-access.js';
import { checkWebhook, checkWebhookOwner } from './paypal-webhook.js';
import { failed, passed, skipped, warned, type CheckResult } from './result.js';

/** Settings of several services, which are compared with PayPal where they are at hand. */
class RelatedSettings {
  @OptionalSetting('OUTLAY_PAYPAL_WEBHOOK_ID')
  readonly id?: string;

  @OptionalSetting('OUTLAY_PUBLIC_URL')
  @IsHttpUrl()
  readonly publicUrl?: string;

  @OptionalSetting('OUTLAY_ORDER_RETURN_URL')
  readonly returnUrl?: string;
}

function checkReturnUrl(url: string | undefined, { environment }: PayPalConnection): CheckResult {
  const check = 'return URL';
  if (url !== undefined) return passed(check, `The payer of an order is sent on to ${url}.`);
  if (environment === 'simulator') return passed(check, 'The simulator needs none.');
  return warned(
    check,
    'Without one, PayPal shows an error page to a payer who has approved an order.',
    'Set OUTLAY_ORDER_RETURN_URL, unless no mandate uses orders.',
  );
}

async function checkCertificate(
  connection: PayPalConnection,
  environment: Environment,
  url: string | undefined,
): Promise<CheckResult> {
  const check = 'webhook certificate';
  const { probeCertificateChain } = await import('#reconciliation');
  try {
    return passed(check, await probeCertificateChain(connection, environment, url));
  } catch (error) {
    return failed(
      check,
      `${causeOf(error)}.`,
      "Let this service reach PayPal's hosts, and cacerts.digicert.com on port 80. Another root goes in OUTLAY_PAYPAL_WEBHOOK_CA.",
    );
  }
}

export async function checkPayPal(
  service: ServiceName,
  environment: Environment,
  certificateUrl: string | undefined,
): Promise<CheckResult[]> {
  const spends = service === 'payment-executor';
  if (!spends && service !== 'reconciliation') return [];
  if (!spends && !isSet(environment, 'OUTLAY_PAYPAL_CLIENT_ID'))
    return [skipped('PayPal credentials', 'None are set.')];
  const connection = payPalConnectionOf(readPayPalSettings(environment));
  const related = readSettings(RelatedSettings, environment);
  const paypal = new PayPalClient(connection);
  try {
    const access = await checkPayPalAccess(paypal, spends ? 'spending' : 'reading');
    if (!spends)
      return [
        ...access,
        ...(await checkWebhookOwner(paypal, related.id)),
        await checkCertificate(connection, environment, certificateUrl),
      ];
    // An app that can pay on no rail is the wrong one, and so are its webhooks.
    if (access.some(({ status }) => status === 'failed')) return access;
    return [...access, await checkWebhook(paypal, related), checkReturnUrl(related.returnUrl, connection)];
  } finally {
    await paypal.close();
  }
}
