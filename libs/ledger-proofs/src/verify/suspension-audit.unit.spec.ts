import { chain, exportOf, History, verify } from '../history.fixture.js';

const HOUR_MS = 3_600_000;
const person = (name) => ({ id: `key-${name}`, name, role: 'approver' });
const ofPayee = (history, type, data) =>
  history.add('mandate-policy', 'payee/alias', `payee.${type}`, { payeeId: 'alias', ...data });

const STEPS = {
  approve: (history, changes = {}) =>
    ofPayee(history, 'approved', {
      version: history.events.length,
      name: 'Alias',
      rail: 'payout',
      account: 'SHOP@example.com',
      groups: ['suppliers'],
      askedBy: person('ann'),
      review: { by: person('bob') },
      ...changes,
    }),
  move: (history) => STEPS.approve(history, { account: 'new@example.com' }),
  approveAsJoiner: (history) => STEPS.approve(history, { joinedBy: [person('bob')] }),
  suspend: (history) => ofPayee(history, 'suspended', { by: person('bob') }),
  suspendNamed: (history) =>
    ofPayee(history, 'suspended', { account: 'Shop@example.com', by: person('bob') }),
  pay: (history) => history.decide('approved', 'A', '5.00'),
  minute: (history) => (history.timeMs += 60_000),
  hour: (history) => (history.timeMs += HOUR_MS),
  back: (history) => (history.timeMs -= HOUR_MS),
  week: (history) => [(history.timeMs += 8 * 24 * HOUR_MS), history.decide('denied', 'B', '50.00')],
};
const ALARM = /^Payment A was approved while its account was suspended, as the payee "alias".$/;

it.each([
  ['approve suspend hour pay hour approve', 'current', ALARM],
  ['suspendNamed hour pay week', 'current', ALARM],
  ['approve hour pay back suspend week', 'current', ALARM],
  ['approve suspend move hour pay week', 'current', ALARM],
  ['approve suspend move hour approve hour pay week', 'current', /^$/],
  ['approve move hour pay week', 'current', /^$/],
  ['approve suspend move hour pay week', 'first', /^$/],
  ['approveAsJoiner', 'current', /was not approved by a second person/],
  ['approve suspend hour pay', 'current', /^A is pending$/],
  ['approve suspend hour hour pay back approve week', 'current', /^$/],
  ['approve suspend minute pay week', 'current', /^$/],
  ['approve suspend hour pay minute approve', 'current', /^$/],
  ['approve pay hour suspend week', 'current', /^$/],
  ['approve suspend hour pay hour approve week', 'first', /^$/],
])('judges a listed payee after "%s", in the %s versions', async (steps, versions, expected) => {
  const history = new History(undefined, versions).announceKeys().register();
  for (const step of steps.split(' ')) STEPS[step](history);
  const { faults, pending } = await verify(exportOf(chain(history.events)));
  expect(
    [...faults.map(({ message }) => message), ...pending.map((id) => `${id} is pending`)].join('\n'),
  ).toMatch(expected);
});
