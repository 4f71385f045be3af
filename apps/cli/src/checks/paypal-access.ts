import type { PayPalClient, Reply } from '#paypal-client';
import { failed, passed, warned, type CheckResult } from './result.js';

/** Reading an id that no resource has moves nothing, and answers 404 only to an app that may use the API. */
const ABSENT_ID = 'OUTLAYDOCTOR0';
const DAY_MS = 86_400_000;
const DELAY = 'A new permission can take 9 hours to reach tokens.';

interface Permission {
  readonly check: string;
  readonly scope: string;
  readonly probe: (paypal: PayPalClient) => Promise<Reply<unknown>>;
  readonly mend: string;
}

const PAYOUTS: Permission = {
  check: 'payout rail',
  scope: '/payments/payouts',
  probe: (paypal) => paypal.readPayoutBatch(ABSENT_ID),
  mend: 'Ask PayPal to enable Payouts for the account, and switch it on for this app.',
};
const RAILS: readonly Permission[] = [
  PAYOUTS,
  {
    check: 'order rail',
    scope: '/services/payments/payment',
    probe: (paypal) => paypal.readOrder(ABSENT_ID),
    mend: 'Let this app accept payments, in the developer dashboard.',
  },
  {
    check: 'refund rail',
    scope: '/services/payments/refund',
    probe: (paypal) => paypal.readRefund(ABSENT_ID),
    mend: 'Let this app accept payments and issue refunds, in the developer dashboard.',
  },
];
const SEARCH: Permission = {
  check: 'transaction search',
  scope: '/reporting/search/read',
  probe: (paypal) =>
    paypal.searchTransactions({
      from: new Date(Date.now() - 2 * DAY_MS),
      to: new Date(Date.now() - DAY_MS),
      pageSize: 1,
    }),
  mend: 'Switch Transaction Search on for this app, in the developer dashboard.',
};

/** Scopes that only read or identify. PayPal lists its scopes nowhere, so any other is taken to move money. */
const HARMLESS_SCOPE = /^openid$|\/services\/(reporting\/|applications\/webhooks|identity\/)|\/read(-\w+)?$/;
const SPENDING_SCOPES: readonly (readonly [RegExp, string])[] = [
  [/\/payouts/, 'send payouts'],
  [/\/refund|\/v1\/payments\/\.\*/, 'refund what the account has received'],
  [/\/payments\/(payment|realtimepayment|futurepayments)|\/subscriptions|\/vault/, 'make payments'],
  [/\/disputes\/update/, 'concede disputes'],
];

function checkLeastPrivilege(scopes: readonly string[]): CheckResult {
  const check = 'least privilege';
  const powers = scopes
    .filter((scope) => scope !== '' && !HARMLESS_SCOPE.test(scope))
    .map(
      (scope) =>
        SPENDING_SCOPES.find(([pattern]) => pattern.test(scope))?.[1] ?? `use ${scope}, which may move money`,
    );
  if (powers.length === 0) return passed(check, 'The token has no scope that moves money.');
  return warned(
    check,
    `These credentials can ${[...new Set(powers)].join('; ')}.`,
    'Give this service an app of its own, and switch off all that PayPal lets you. If a scope stays, guard these credentials like those that spend.',
  );
}

const hasScope = (scopes: readonly string[], { scope }: Permission): boolean =>
  scopes.some((granted) => granted.includes(scope));

async function checkPermission(
  paypal: PayPalClient,
  scopes: readonly string[],
  permission: Permission,
): Promise<CheckResult> {
  const { check, mend } = permission;
  if (!hasScope(scopes, permission))
    return failed(check, `The token lacks the scope ${permission.scope}.`, `${mend} ${DELAY}`);
  const reply = await permission.probe(paypal);
  if (reply.kind === 'unknown' || reply.kind === 'deferred')
    return failed(check, reply.detail, 'Try again when PayPal answers.');
  if (reply.kind === 'refused' && reply.status === 403)
    return failed(check, reply.detail, `${mend} ${DELAY}`);
  return passed(check, 'The app has the permission.');
}

/** Checks credentials and permissions with calls that only read. */
export async function checkPayPalAccess(
  paypal: PayPalClient,
  purpose: 'spending' | 'reading',
): Promise<CheckResult[]> {
  const check = 'PayPal credentials';
  const { environment, baseUrl } = paypal.connection;
  const { host } = new URL(baseUrl);
  const grant = await paypal.authenticate();
  if (grant.kind !== 'ok') {
    const mend =
      grant.kind === 'refused'
        ? `Set OUTLAY_PAYPAL_CLIENT_ID and OUTLAY_PAYPAL_CLIENT_SECRET to those of a ${environment} app; each environment has its own.`
        : `Check that ${host} is running and can be reached from here.`;
    return [failed(check, grant.detail, mend)];
  }
  const { scopes } = grant.value;
  const accepted = passed(check, `Accepted by ${host} (${environment}).`);
  if (purpose === 'reading')
    return [accepted, await checkPermission(paypal, scopes, SEARCH), checkLeastPrivilege(scopes)];
  const rails = await Promise.all(RAILS.map((rail) => checkPermission(paypal, scopes, rail)));
  // A deployment needs only the rails that its mandates use.
  const canPay = rails.some(({ status }) => status === 'ok');
  return [
    accepted,
    ...rails.map((rail) =>
      canPay && rail.status === 'failed' ? { ...rail, status: 'warning' as const } : rail,
    ),
  ];
}
