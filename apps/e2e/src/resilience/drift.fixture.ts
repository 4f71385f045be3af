const mandate = {
  payee_id: 'shop',
  audience: 'office',
  max_amount_minor: 500,
  currency: 'EUR',
  valid_from: 0,
  valid_until: 4e9,
  allowed_intents: ['purchase'],
};
const action = {
  intent: 'purchase',
  payee_id: 'shop',
  audience: 'office',
  amount_minor: 100,
  currency: 'EUR',
};

/** Calls `drift_session` with this many actions, and gives the status and the tool's text. */
export async function driftSession(api, actions, changes = {}) {
  const args = { mandate: { ...mandate, ...changes }, actions: Array(actions).fill(action) };
  const { status, body } = await api.post('/mcp', {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'drift_session', arguments: args },
  });
  return { status, isJudged: status === 200 && !body.result.isError, text: JSON.stringify(body) };
}
