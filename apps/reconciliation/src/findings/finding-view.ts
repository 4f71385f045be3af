import { instant } from '../store/lists.js';

export const FINDINGS = `
  SELECT json_strip_nulls(json_build_object(
    'id', id, 'kind', kind, 'status', status, 'message', message, 'at', ${instant('at')},
    'openedAt', ${instant('opened_at')}, 'paymentId', payment_id, 'reference', reference, 'amount', amount,
    'currency', currency, 'explanation', explanation, 'closedAt', ${instant('closed_at')}
  )) AS item FROM findings`;
