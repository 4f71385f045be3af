import type { PayPalClient, Webhook } from '#paypal-client';
import { failed, passed, warned, type CheckResult } from './result.js';

const CHECK = 'webhook';
const PATH = '/webhooks/paypal';
const SUBSCRIBE =
  'Subscribe it to PAYMENT.PAYOUTS-ITEM.*, PAYMENT.CAPTURE.*, PAYMENT.REFUND.* and CUSTOMER.DISPUTE.*.';

const named = (family: string, endings: string): string[] =>
  endings.split(' ').map((ending) => `${family}.${ending}`);

/** Those that show money leaving or coming back. */
const NEEDED_EVENTS = [
  ...named('PAYMENT.PAYOUTS-ITEM', 'SUCCEEDED UNCLAIMED HELD FAILED BLOCKED RETURNED REFUNDED CANCELED'),
  ...named('PAYMENT.CAPTURE', 'COMPLETED PENDING REFUNDED REVERSED'),
  ...named('CUSTOMER.DISPUTE', 'CREATED UPDATED RESOLVED'),
];

/** What the deployment's settings say of its webhook, as far as this service has them. */
export interface ExpectedWebhook {
  readonly id?: string;
  readonly publicUrl?: string;
}

const covers = (pattern: string, type: string): boolean =>
  pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : pattern === type;

function judge(
  { id, url, eventTypes }: Webhook,
  publicUrl: string | undefined,
  isReal: boolean,
): CheckResult {
  const address = URL.parse(url);
  const shown = address ? address.origin + address.pathname : 'no address';
  const wanted = `Point it at ${publicUrl ?? 'https://<gateway>'}${PATH}.`;
  if (!shown.endsWith(PATH)) return failed(CHECK, `${id} goes to ${shown}.`, wanted);
  if (isReal && (address?.protocol !== 'https:' || address.port !== ''))
    return failed(CHECK, `${id} goes to ${shown}, and PayPal delivers only by HTTPS on port 443.`, wanted);
  const missing = NEEDED_EVENTS.filter((type) => !eventTypes.some((pattern) => covers(pattern, type)));
  if (missing.length > 0)
    return warned(CHECK, `${id} is not subscribed to ${missing.join(', ')}.`, SUBSCRIBE);
  // Webhooks may come in by a host of their own.
  if (isReal && publicUrl !== undefined && shown !== publicUrl + PATH)
    return warned(CHECK, `${id} goes to ${shown}, not to OUTLAY_PUBLIC_URL.`, wanted);
  return passed(CHECK, `${id} goes to ${shown}, with every event that is needed.`);
}

/** Only the spending app can list the webhook that hears of its payments. */
export async function checkWebhook(
  paypal: PayPalClient,
  { id, publicUrl }: ExpectedWebhook,
): Promise<CheckResult> {
  const reply = await paypal.listWebhooks();
  if (reply.kind !== 'ok')
    return warned(
      CHECK,
      `The app's webhooks cannot be listed. ${reply.detail}`,
      'Check it in the developer dashboard.',
    );
  const webhook = reply.value.find((each) =>
    id === undefined ? URL.parse(each.url)?.pathname.endsWith(PATH) : each.id === id,
  );
  if (webhook) return judge(webhook, publicUrl, paypal.connection.environment !== 'simulator');
  const mend = `Add one that goes to ${PATH}, and make its id OUTLAY_PAYPAL_WEBHOOK_ID.`;
  return failed(CHECK, `The spending app has no webhook ${id ?? `that goes to ${PATH}`}.`, mend);
}

/** A webhook of the reading app would verify, and never hear of a payment. */
export async function checkWebhookOwner(
  paypal: PayPalClient,
  id: string | undefined,
): Promise<CheckResult[]> {
  const reply = await paypal.listWebhooks();
  if (reply.kind !== 'ok' || !reply.value.some((each) => each.id === id)) return [];
  return [
    warned(
      CHECK,
      `${id} belongs to this app, and PayPal sends an app only its own events.`,
      'Use a webhook of the spending app, and another app for reading.',
    ),
  ];
}
