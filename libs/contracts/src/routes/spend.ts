import { Currency, Rates, RatesRequest, RatesSet } from '../api/rates.js';
import { REPORT_FORMATS } from '../api/reconciliation.js';
import { METADATA_PREFIX, Spend, SPEND_KEYS } from '../api/spend.js';
import { ENDPOINTS } from './endpoints.js';
import { choice, dto, period, text } from './fields.js';
import { FILES } from './reconciliation.js';
import { FINANCE, READERS, routes } from './route.js';

const MAX_KEYS = 8;
const KEYS = `${SPEND_KEYS.join(', ')} and ${METADATA_PREFIX}KEY`;

const isKey = (key: string): boolean =>
  (SPEND_KEYS as readonly string[]).includes(key) ||
  (key.startsWith(METADATA_PREFIX) && key !== METADATA_PREFIX);

function areKeys(by: string): boolean {
  const keys = by.split(',').map((key) => key.trim());
  return keys.every(isKey) && new Set(keys).size === keys.length && keys.length <= MAX_KEYS;
}

export const rates = routes(ENDPOINTS.rates, {
  set: {
    roles: FINANCE,
    summary: 'Set what one currency is worth in another',
    description: 'A rate that is more than a tenth from the one in force gets 409, unless `confirm` is true.',
    body: RatesRequest,
    replies: { 201: RatesSet },
    forward: { to: 'mandate-policy', repeatable: true },
  },
  list: {
    roles: READERS,
    summary: 'The rates in force, and those that mandates need',
    replies: { 200: Rates },
    forward: { to: 'mandate-policy' },
  },
});

export const spend = routes(ENDPOINTS.spend, {
  report: {
    roles: READERS,
    summary: 'What was spent, refused and held, in groups',
    description: 'Without `to` it ends now, and without `from` it begins with its last month.',
    query: dto({
      by: text(1_000)
        .refine(areKeys, `must be up to ${MAX_KEYS} different ones of ${KEYS}, with commas between them`)
        .optional()
        .describe(`Any of ${KEYS}, with commas between them.`),
      ...period,
      currency: Currency.optional().describe(
        "Converts spending, at each payment's own rate or else its day's.",
      ),
      unusual: choice(['true']).optional(),
      format: choice(REPORT_FORMATS).optional(),
    }),
    replies: { 200: { 'application/json': Spend, ...FILES } },
  },
});
