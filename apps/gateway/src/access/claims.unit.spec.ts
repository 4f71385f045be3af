import { identify } from './claims.js';

const rule = (claim, value, role, name?) => ({ claim, value, role, name });
const callerFor = (claims, oidcRoles, settings = {}) =>
  identify({ sub: 'u1', ...claims }, { oidcRoles, ...settings })?.caller;
const STAFF = [
  rule('groups', 'books', 'finance'),
  rule('groups', 'bots', 'agent'),
  rule('groups', 'ops', 'admin'),
];
const ALL_ON = { oidcAddRoles: true, oidcNameClaim: 'name', oidcGroupsClaim: 'groups' };

describe("a token's claims", () => {
  it("give the first rule's role, the subject as name and no groups, unless settings say more", () => {
    expect(callerFor({ name: 'Ada', groups: ['ops', 'books'] }, STAFF)).toEqual({
      id: 'oidc:u1',
      name: 'u1',
      role: 'finance',
    });
  });

  it("add people's roles together, and never agent", () => {
    const claims = { sub: 'u1', name: 'Ada', groups: ['books', 'bots', 'ops'] };
    const { caller, rule } = identify(claims, { oidcRoles: STAFF, ...ALL_ON });
    expect(caller).toEqual({
      id: 'oidc:u1',
      name: 'Ada',
      role: 'admin',
      roles: ['admin', 'finance'],
      groups: claims.groups,
    });
    expect(rule).toBe(STAFF[2]);
  });

  it('give an agent no chosen name, no groups and no other role', () => {
    expect(callerFor({ name: 'rich-buyer', groups: ['bots', 'ops'] }, STAFF, ALL_ON)).toEqual({
      id: 'oidc:u1',
      name: 'u1',
      role: 'agent',
    });
  });

  it.each([
    ['realm_access.roles', { realm_access: { roles: ['x'] } }, true],
    ['https://example.com/roles', { 'https://example.com/roles': ['x'] }, true],
    ['kubernetes.io.namespace', { 'kubernetes.io': { namespace: 'x' } }, true],
    ['a.b', { 'a.b': 'y', a: { b: 'x' } }, false],
    ['a.0', { a: ['x'] }, false],
    ['a.b', { a: null }, false],
    ['a', { a: { x: true } }, false],
  ])('are found at %s in %j: %s', (claim, claims, isFound) => {
    expect(callerFor(claims, [rule(claim, 'x', 'auditor')]) !== undefined).toBe(isFound);
  });

  it('are split at spaces only where that is set', () => {
    expect(callerFor({ groups: 'not ops' }, STAFF)).toBeUndefined();
    expect(
      callerFor({ groups: 'staff  ops' }, STAFF, { ...ALL_ON, oidcSpaceSeparatedClaims: ['groups'] }),
    ).toMatchObject({ role: 'admin', groups: ['staff', 'ops'] });
  });

  it.each([
    ['A\u0000da\n', 'A da'],
    ['  ', 'u1'],
    [['Ada'], 'u1'],
    [`${'a'.repeat(199)}😀`, `${'a'.repeat(199)}\ufffd`],
  ])('give a name that can be stored (%#)', (name, expected) => {
    expect(callerFor({ name, groups: ['ops'] }, STAFF, ALL_ON).name).toBe(expected);
  });
});
