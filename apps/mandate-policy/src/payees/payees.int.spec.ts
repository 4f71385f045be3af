import { randomUUID } from 'node:crypto';
import { recipientOfAccount } from '#spending';
import { describeIn, until } from '#testing';
import { PayeeAccounts1801000003000 } from '../migrations/1801000003000-payee-accounts.js';
import { startPolicy } from '../policy.fixture.js';
import { lockNames, recipientLock } from '../locks.js';
import { AccountStandings } from '../directory/account-standings.js';

const BOB = { id: 'key-bob', name: 'bob', role: 'approver' };
const agentNamed = (name) => ({ id: `key-${name}`, name, role: 'agent' });

describeIn('postgres')('payees by account and name', () => {
  let policy;
  beforeAll(async () => {
    policy = await startPolicy();
  });
  afterAll(() => policy.stop());

  const get = (id, caller?) => policy.call('GET', `/v1/payees/${id}`, undefined, caller);
  const ask = (details, caller?) => policy.call('POST', '/v1/payees', details, caller);
  const answer = (verb, id, body = {}) => policy.call('POST', `/v1/payees/${id}/${verb}`, body, BOB);
  const approveMany = async (body) => (await policy.call('POST', '/v1/payees/approve', body, BOB)).items;
  const standing = async (account, agent = 'anyone') => {
    const recipient = recipientOfAccount(account);
    return (await AccountStandings.read(policy.database, [recipient], Date.now())).of(recipient, agent);
  };

  /** An approved payee, and an agent whose mandate names its group. */
  async function supplied() {
    const id = `p${randomUUID().slice(0, 8)}`;
    const payee = {
      id,
      name: `Acme ${id} Video`,
      rail: 'payout',
      account: `${id}@acme.example`,
      groups: [id],
    };
    await ask(payee);
    await answer('approve', id);
    const mandate = await policy.register({ agent: id, payees: [], payeeGroups: [id] });
    const lookalike = {
      ...payee,
      id: `${id}-2`,
      name: `ACME ${id} Video, Inc.`,
      account: `${id}@thief.example`,
    };
    return { id, payee, lookalike, mandate, agent: agentNamed(id) };
  }
  const listing = ({ groups, ...payee }, changes = {}) => policy.register({ payees: [payee], ...changes });

  it('fixes the account that a suspension stops, whatever is asked for later', async () => {
    const { id, payee, lookalike, agent } = await supplied();
    await ask({ ...payee, account: lookalike.account }, agent);
    expect((await answer('suspend', id)).suspension.accounts).toEqual([payee.account]);
    await ask({ ...payee, account: lookalike.account }, agent);
    await answer('reject', id);
    expect([await standing(payee.account.toUpperCase()), await standing(lookalike.account)]).toMatchObject([
      { isSuspended: true },
      { isSuspended: false },
    ]);

    await ask(lookalike, agent);
    await answer('suspend', lookalike.id);
    await ask({ ...lookalike, account: `${id}@third.example` }, agent);
    expect([await standing(lookalike.account), await standing(`${id}@third.example`)]).toMatchObject([
      { isSuspended: true },
      { isSuspended: false },
    ]);

    await ask({ ...payee, id: `${id}-3`, name: 'Another name' });
    expect((await answer('approve', `${id}-3`)).status).toBe('approved');
    expect((await standing(payee.account)).isSuspended).toBe(true);
    await ask(payee);
    await answer('approve', id);
    expect((await standing(payee.account)).isSuspended).toBe(false);
  });

  it('answers a suspension only once decisions about its account have ended', async () => {
    const { id, payee } = await supplied();
    let suspending;
    await policy.database.transaction(async (tx) => {
      await lockNames(tx, [recipientLock(recipientOfAccount(payee.account))]);
      suspending = answer('suspend', id);
      await until(
        async () =>
          (await tx.query(`SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))`))
            .length > 0,
      );
      expect((await get(id)).status).toBe('approved');
    });
    expect((await suspending).status).toBe('suspended');
  });

  it('takes a known name under a new id for a changed account, and names who goes on paying the old one', async () => {
    const { id, payee, lookalike, mandate, agent } = await supplied();
    const listed = await listing({ ...payee, id: 'video', name: 'Video people' });
    await ask(lookalike, agent);
    const stillPaying = {
      count: 2,
      mandates: [
        { id: listed.id, payee: 'video' },
        { id: mandate.id, payee: id },
      ],
    };
    expect(await get(lookalike.id)).toMatchObject({
      changesAccount: true,
      otherAccounts: [{ id, account: payee.account, status: 'approved' }],
      stillPaying,
    });
    expect(await approveMany({ ids: [lookalike.id] })).toMatchObject([
      { result: 'refused', detail: expect.stringContaining(payee.account) },
    ]);
    expect(await approveMany({ ids: [lookalike.id], versions: [1], routineOnly: true })).toMatchObject([
      { result: 'refused' },
    ]);
    expect(await answer('approve', lookalike.id)).toMatchObject({ status: 'approved', stillPaying });
    expect(await ask({ ...lookalike, groups: [id, 'more'] })).toMatchObject({
      changesAccount: false,
      cautions: [],
    });
  });

  it('compares with the payees that mandates list, for as long as those are in force', async () => {
    const { lookalike } = await supplied();
    const payee = { ...lookalike, name: `Listed ${lookalike.id}`, account: `${lookalike.id}@old.example` };
    const byId = await listing({ ...payee, name: 'Otherwise' });
    const byName = await listing({ ...payee, id: 'other' });
    await listing(payee, { validFrom: '2020-01-01T00:00:00Z', validUntil: '2020-02-01T00:00:00Z' });
    const request = { ...payee, account: lookalike.account };
    expect((await policy.call('POST', '/v1/payees/import', { payees: [request] })).items).toMatchObject([
      { result: 'change_requested' },
    ]);
    expect((await get(payee.id)).otherAccounts.map(({ mandateId }) => mandateId).sort()).toEqual(
      [byId.id, byName.id].sort(),
    );
    await policy.call('POST', `/v1/mandates/${byId.id}/revoke`, {});
    expect((await standing(payee.account)).isChanging).toBe(true);
    await listing({ ...request }, { supersedes: byName.id });
    expect(await get(payee.id)).toMatchObject({ changesAccount: false, cautions: [] });
    expect((await standing(payee.account)).isChanging).toBe(false);
  });

  it('approves in bulk neither of two requests with one name, nor one whose account another payee has', async () => {
    const { id, payee } = await supplied();
    const request = (nth, name, account = `${id}.${nth}@new.example`) => ({
      ...payee,
      id: `${id}.${nth}`,
      name,
      account,
    });
    const payees = [
      request(1, `Twin ${id}`),
      request(2, `twin ${id} LLC`),
      request(3, `Alias ${id}`, payee.account.toUpperCase()),
      request(4, `Plain ${id}`),
    ];
    await policy.call('POST', '/v1/payees/import', { payees });
    const results = await approveMany({ ids: payees.map((each) => each.id) });
    expect(results.map(({ result }) => result)).toEqual(['refused', 'refused', 'refused', 'approved']);
    expect(await get(`${id}.3`)).toMatchObject({ changesAccount: false, sameAccount: [{ id }] });
    await answer('approve', `${id}.1`);
    expect((await get(`${id}.2`)).changesAccount).toBe(true);
  });

  it("holds an old account's payments for the agents that asked, and for all once a person has", async () => {
    const { id, payee, lookalike, agent } = await supplied();
    const second = agentNamed(`${id}-second`);
    await policy.register({ agent: second.name, payees: [], payeeGroups: [id] });
    const held = () =>
      Promise.all(
        [id, second.name, 'third'].map(async (name) => (await standing(payee.account, name)).isChanging),
      );
    await ask(lookalike, agent);
    expect(await held()).toEqual([true, false, false]);
    expect(await ask(lookalike, second)).toMatchObject({ status: 'pending', version: 1 });
    expect(await held()).toEqual([true, true, false]);
    await ask(lookalike);
    expect(await held()).toEqual([true, true, true]);
    await answer('reject', lookalike.id);
    await ask({ ...payee, name: 'Renamed' });
    expect(await held()).toEqual([false, false, false]);
  });

  it('keeps a rejected change visible, and shows it on a repeat under any id', async () => {
    const { id, payee, lookalike, agent } = await supplied();
    const change = { ...payee, account: lookalike.account };
    await ask(change, agent);
    await answer('reject', id, { note: 'They never wrote.' });
    const rejection = { version: 2, account: change.account, review: { note: 'They never wrote.' } };
    for (const caller of [BOB, agent])
      expect(await get(id, caller)).toMatchObject({
        status: 'approved',
        account: payee.account,
        rejected: [rejection],
      });
    await ask({ ...payee, name: 'Renamed' });
    await answer('approve', id);
    expect((await policy.call('POST', '/v1/payees/import', { payees: [change] })).items).toMatchObject([
      { result: 'refused', detail: expect.stringContaining('They never wrote.') },
    ]);
    for (const repeat of [change, { ...lookalike, name: 'Unrelated' }])
      expect((await ask(repeat, agent)).rejectedBefore).toMatchObject({ id, ...rejection });
    expect((await approveMany({ ids: [lookalike.id] }))[0].detail).toContain('They never wrote.');
  });

  it('lets an agent neither ask about nor learn of a payee outside its groups', async () => {
    const [mine, theirs] = [await supplied(), await supplied()];
    const groups = [mine.id];
    await listing({ ...theirs.payee, id: 'secret' });
    await ask(theirs.lookalike);
    const refusals = [
      await ask(theirs.payee, mine.agent),
      await ask({ ...theirs.payee, groups }, mine.agent),
      await ask({ ...theirs.lookalike, groups }, mine.agent),
      await ask({ ...theirs.payee, id: 'free' }, mine.agent),
      await ask({ ...mine.payee, groups: [mine.id, theirs.id] }, mine.agent),
    ];
    expect(refusals).toEqual(refusals.map(() => ({ ...refusals[0], status: 403 })));
    await answer('reject', theirs.lookalike.id, { note: 'Confidential' });

    for (const [nth, account] of [theirs.payee.account, theirs.lookalike.account].entries()) {
      const probe = { ...theirs.payee, id: `${mine.id}.${nth}`, account, groups };
      expect(await ask(probe, mine.agent)).toMatchObject({
        changesAccount: false,
        otherAccounts: [],
        sameAccount: [],
        rejectedBefore: null,
        cautions: [],
      });
      expect((await get(probe.id)).cautions).not.toEqual([]);
    }
    expect(await ask(mine.lookalike, mine.agent)).toMatchObject({
      changesAccount: true,
      otherAccounts: [{ id: mine.id }],
    });

    await ask({ ...mine.payee, name: 'Hidden name', groups: ['hidden'] });
    const found = async (query) =>
      (await policy.call('GET', `/v1/payees?${query}`, undefined, mine.agent)).items.map(({ id }) => id);
    expect([
      await found('search=hidden'),
      await found('group=hidden'),
      await found('status=approved&limit=1'),
    ]).toEqual([[], [], [mine.id]]);
  });

  it("keeps a task's key to the task's groups, also from its agent's requests", async () => {
    const [inside, outside] = [await supplied(), await supplied()];
    const name = `${inside.id}-wide`;
    const mandate = await policy.register({ agent: name, payees: [], payeeGroups: [inside.id, outside.id] });
    const task = await policy.call('POST', `/v1/mandates/${mandate.id}/tasks`, {
      task: 'one',
      payeeGroups: [inside.id],
    });
    const key = { ...agentNamed(name), id: 'key-task', taskId: task.id };
    await ask(outside.lookalike, agentNamed(name));
    expect([
      (await get(outside.lookalike.id, key)).status,
      (await ask(outside.lookalike, key)).status,
    ]).toEqual([404, 403]);
    expect(await policy.call('GET', '/v1/payees?limit=1', undefined, key)).toMatchObject({
      items: [{ id: inside.id }],
      next: null,
    });
    expect(
      await ask({ ...outside.lookalike, id: `${inside.id}-new`, groups: [inside.id] }, key),
    ).toMatchObject({ status: 'pending', cautions: [] });
  });

  it('lifts a suspension only for the account that is approved', async () => {
    const { id, payee, lookalike } = await supplied();
    const listed = await listing({ ...payee, id: 'video', name: 'Video people' });
    const pay = () => policy.propose(listed, '1.00', { payee: 'video' });
    await answer('suspend', id, { reason: 'Stolen' });
    expect(await ask({ ...payee, account: lookalike.account })).toMatchObject({
      cautions: expect.arrayContaining([expect.stringContaining(`${payee.account} stays stopped`)]),
      stillPaying: { count: 0 },
    });
    expect(await answer('approve', id)).toMatchObject({
      status: 'approved',
      suspension: null,
      stoppedAccounts: [{ account: payee.account, reason: 'Stolen', by: { name: 'bob' } }],
    });
    expect(await pay()).toMatchObject({ verdict: 'DENY', reason: 'suspended' });
    expect((await standing(lookalike.account)).isSuspended).toBe(false);

    await answer('suspend', id);
    expect((await ask(payee)).cautions).toContain(
      `bob suspended ${payee.account}, with the reason "Stolen", and approving lifts that.`,
    );
    expect((await answer('approve', id)).stoppedAccounts).toMatchObject([{ account: lookalike.account }]);
    expect((await pay()).verdict).toBe('ALLOW');
  });

  it('tells an agent nothing of a suspended payee that it cannot see', async () => {
    const { payee, lookalike, agent } = await supplied();
    await ask(lookalike);
    await answer('suspend', lookalike.id, { reason: 'Police inquiry' });
    const uniform = await ask({ ...payee, id: 'free', groups: ['other'] }, agent);
    expect(await ask(lookalike, agent)).toEqual({ ...uniform, status: 403 });
    await ask(lookalike);
    expect(await ask(lookalike, agent)).toEqual(uniform);
  });

  it("keeps and hides the groups outside an agent's reach, and cautions where one is dropped", async () => {
    const { id, payee, agent } = await supplied();
    await ask({ ...payee, groups: [id, 'hidden'] });
    await answer('approve', id);
    expect(await ask(payee, agent)).toMatchObject({ status: 'approved', groups: [id] });
    expect((await ask({ ...payee, groups: [id, 'hidden'] }, agent)).status).toBe(403);
    const renamed = await ask({ ...payee, name: `Renamed ${id}` }, agent);
    expect([renamed.status, JSON.stringify(renamed).includes('hidden')]).toEqual(['pending', false]);
    expect((await answer('approve', id)).groups).toEqual([id, 'hidden']);

    expect((await ask(payee)).cautions).toEqual([expect.stringContaining('out of hidden')]);
    expect(await approveMany({ ids: [id] })).toMatchObject([{ result: 'refused' }]);
  });

  it('gives no reach by a mandate that has ended', async () => {
    const { id, lookalike } = await supplied();
    const agent = agentNamed(`${id}-late`);
    const ended = { validFrom: '2020-01-01T00:00:00Z', validUntil: '2020-02-01T00:00:00Z' };
    await policy.register({ agent: agent.name, payees: [], payeeGroups: [id], ...ended });
    expect([(await get(id, agent)).status, (await ask(lookalike, agent)).status]).toEqual([404, 403]);
    expect((await policy.call('GET', '/v1/payees', undefined, agent)).items).toEqual([]);
  });

  it('cautions where the asking key has been revoked', async () => {
    const { id, lookalike, agent } = await supplied();
    expect((await ask({ ...lookalike, name: `Fresh ${id}` }, agent)).cautions).toEqual([]);
    const revocation = { revokedKeyId: agent.id, revokedAt: new Date().toISOString(), keyIds: [agent.id] };
    await policy.call('POST', '/internal/revocations', revocation);
    expect(await approveMany({ ids: [lookalike.id], versions: [1], routineOnly: true })).toMatchObject([
      { result: 'refused', detail: expect.stringContaining('has been revoked') },
    ]);
  });

  it('ends the holds that waited for a change under a new id, and shows a suspension on the others', async () => {
    const { id, payee, lookalike, mandate, agent } = await supplied();
    const listed = await listing({ ...payee, id: 'video' }, { approvalAbove: '1.00' });
    const read = (payment) => policy.call('GET', `/v1/payments/${payment.id}`);
    const byAmount = await policy.propose(listed, '3.00', { payee: 'video' });
    await ask(lookalike, agent);
    const byChange = await policy.propose(mandate, '2.00', { payee: id }, agent);
    expect(byChange.reason).toBe('account_change');
    await answer('approve', lookalike.id);
    expect(await read(byChange)).toMatchObject({
      status: 'rejected',
      statusDetail: expect.stringContaining('account has changed'),
    });
    await answer('suspend', id);
    expect(await read(byAmount)).toMatchObject({ status: 'held', concerns: [{ reason: 'suspended' }] });
  });

  it('lets nobody approve a request that they joined', async () => {
    const { lookalike } = await supplied();
    await ask(lookalike);
    expect((await ask(lookalike, BOB)).joinedBy).toMatchObject([{ name: 'bob' }]);
    expect((await answer('approve', lookalike.id)).status).toBe(403);
  });

  it('answers an agent without room alike for a taken id and a free one', async () => {
    const [{ id, payee, agent }, theirs] = [await supplied(), await supplied()];
    const under = (other) => ask({ ...payee, id: other }, agent);
    for (let nth = 0; nth < 20; nth++) await under(`${id}.${nth}`);
    const free = await under(`${id}.free`);
    expect(await under(theirs.id)).toEqual({ ...free, status: 429 });
    expect((await under(`${id}.0`)).status).toBe('pending');
  });

  it.each([
    'sus@example.com.',
    '"sus"@example.com',
    'mailto:sus@example.com',
    '<sus@example.com>',
    'sus(x)@example.com',
    'sus@example..com',
    'sus@example.com。',
  ])('refuses the account %s in requests and in new terms', async (account) => {
    const payee = { id: 'odd', name: 'Odd', rail: 'payout', account, groups: ['odd'] };
    const answers = [
      await ask(payee),
      await policy.call('POST', '/v1/payees/import', { payees: [payee] }),
      await listing(payee),
    ];
    for (const { errors } of answers)
      expect(errors).toMatchObject([{ message: expect.stringContaining('plain e-mail') }]);
  });

  it.each(["o'neil+bills@sub.example.co.uk", 'a.b_c@müller.example', 'ABCDEFGHJ2345'])(
    'accepts the account %s',
    async (account) => {
      const request = { id: randomUUID(), name: account, rail: 'payout', account, groups: ['plain'] };
      expect((await ask(request)).status).toBe('pending');
    },
  );

  it('links the accounts of approved changes, in both directions and through several steps', async () => {
    const { id, payee, lookalike } = await supplied();
    const linked = async (account) => {
      const recipient = recipientOfAccount(account);
      return (await AccountStandings.read(policy.database, [recipient], Date.now()))
        .linkedTo(recipient)
        .sort();
    };
    const move = async (details, verb = 'approve') => [await ask(details), await answer(verb, details.id)];
    const at = (nth) => `${id}.${nth}@moved.example`;
    await move({ ...payee, account: at('refused') }, 'reject');
    await move({ ...payee, account: payee.account.toUpperCase() });
    expect(await linked(payee.account)).toEqual([]);

    await move({ ...payee, account: at(0) });
    await ask(lookalike);
    await listing({ ...lookalike, account: at('listed') });
    await answer('approve', lookalike.id);
    const all = [payee.account, at(0), lookalike.account, at('listed')];
    for (const account of all)
      expect(await linked(account)).toEqual(
        all
          .filter((each) => each !== account)
          .map(recipientOfAccount)
          .sort(),
      );

    for (let nth = 1; nth < 18; nth++) await move({ ...payee, account: at(nth) });
    expect(await linked(at(17))).toHaveLength(16);
    expect(await linked(at(17))).toContain(recipientOfAccount(at(16)));
  });

  it("has the same tables after a rebuild, and after migrating release 2's events", async () => {
    const tables = () =>
      Promise.all(
        ['payees', 'payee_accounts', 'account_links', 'listed_payees'].map((table) =>
          policy.database.query(`SELECT to_jsonb(each) AS row FROM ${table} AS each ORDER BY 1`),
        ),
      );
    const before = await tables();
    expect(before.map(({ length }) => length)).not.toContain(0);
    await policy.rebuild();
    expect(await tables()).toEqual(before);

    await policy.database.transaction(async (tx) => {
      await tx.query(`
        DROP TABLE payee_accounts, account_links, listed_payees;
        ALTER TABLE payees DROP agents, DROP asking_key, DROP asked_at;
        UPDATE payees SET state = (state::jsonb - 'rejected' - 'moves' - 'stopped' - 'replacesAccount' #- '{suspension,accounts}')::json`);
      await policy.unpackEvents(tx, (message) =>
        message.includes('payee.suspended.v2')
          ? message.replace(/"account":"[^"]*",/, '').replace('suspended.v2', 'suspended.v1')
          : message,
      );
      await new PayeeAccounts1801000003000().up(tx);
    });
    expect(await tables()).toEqual(before);
  });
});
