import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Ap2Wallet, describeWith, disclosable, sharedData, withOtherSignature } from '#testing';
import { readChain } from './chain.js';
import { judgeAp2 } from './verdict.js';

const NOW = Date.parse('2027-03-31T12:00:00Z');
const SECONDS = NOW / 1_000;
const wallet = new Ap2Wallet('acme', () => NOW);
const PROPOSAL = { amount: '6.40', currency: 'EUR', payee: 'bookshop' };
const used = (cents, count = 1, lastMs = NOW - 1) => ({ usage: { cents, count, lastMs } });

const verdictOf = (chain, proposal = {}, context = {}) =>
  judgeAp2(
    readChain(chain),
    { ...PROPOSAL, ...proposal },
    {
      nowMs: NOW,
      deployment: 'acme',
      issuers: [{ name: 'user', publicKey: wallet.publicKey }],
      ...used(0n, 0, undefined),
      isRevoked: false,
      isUsed: false,
      ...context,
    },
  );
const reasonOf = (...given) => verdictOf(...given).breaches[0]?.reason ?? 'ok';
const constraint = (type, fields) => ({ type: `payment.${type}`, ...fields });
const recurring = (frequency = 'ON_DEMAND', more = {}) =>
  constraint('agent_recurrence', { frequency, ...more });

describeWith({ 'shared data': sharedData('ap2') })("the reference SDK's chains", () => {
  it('give their listed verdicts and references', () => {
    const file = JSON.parse(readFileSync(`${sharedData('ap2')}/vectors.json`, 'utf8'));
    const cases = Object.values(file).find(Array.isArray);
    expect(cases).toHaveLength(7);
    for (const each of cases) {
      const text = Object.values(each).find((value) => String(value).includes('~~'));
      const { payee, payment_amount: paid } = readChain(text).chain.closed;
      const { breaches, record } = verdictOf(
        text,
        {
          amount: (paid.amount / 100).toFixed(2),
          currency: paid.currency,
          payee: payee.id,
          ap2Checkout: file.open_checkout_hash,
        },
        {
          nowMs: file.now * 1_000,
          deployment: file.aud,
          issuers: [{ name: 'sdk', publicKey: file.issuer_public_jwk }],
          ...used(BigInt(each.already_spent_minor)),
        },
      );
      expect([each.name, breaches.map(({ reason }) => reason), record.reference]).toEqual([
        each.name,
        each.sdk_violations.map(() => 'ap2_constraint'),
        each.sdk_receipt_reference,
      ]);
    }
  });
});

describe('a constraint', () => {
  const PISP = { legal_name: 'Pay Ltd', brand_name: 'Pay', domain_name: 'pay.example' };
  const budget = (max, currency = 'EUR') => [constraint('budget', { max, currency }), recurring()];
  const dates = (fields) => [constraint('execution_date', fields)];
  const yen = { amountMinor: 101, currency: 'JPY', amount: '101' };
  const forint = { amountMinor: 10_000, currency: 'HUF', amount: '100' };

  it.each(
    [
      ['at the least amount', [constraint('amount_range', { currency: 'EUR', min: 640, max: 640 })], true],
      [
        'under the least amount',
        [constraint('amount_range', { currency: 'EUR', min: 641, max: 900 })],
        false,
      ],
      ['at a budget that floats get wrong', budget(19.99), true, { context: used(1_359n) }],
      ['a cent over it', budget(19.99), false, { context: used(1_360n) }],
      ['over a budget of half a cent more', budget(6.395), false],
      ['over a budget in yen', budget(100, 'JPY'), false, { paid: yen }],
      ['at a budget in yen', budget(101, 'JPY'), true, { paid: yen }],
      ['in forint, which has minor units', budget(100, 'HUF'), true, { paid: forint }],
      ['under the lower of two budgets', [...budget(100), ...budget(6)], false],
      [
        'to a payee of that name alone',
        [constraint('allowed_payees', { allowed: [{ id: '', name: 'bookshop' }] })],
        false,
      ],
      [
        'to a payee whose entry is withheld',
        [constraint('allowed_payees', { allowed: [disclosable({ id: 'bookshop' }).entry] })],
        false,
      ],
      [
        'beside a withheld payee',
        [constraint('allowed_payees', { allowed: [disclosable({ id: 'x' }).entry, { id: 'bookshop' }] })],
        true,
      ],
      [
        'by an allowed instrument',
        [constraint('allowed_payment_instruments', { allowed: [{ id: 'company' }] })],
        true,
      ],
      [
        'by an instrument without an id',
        [constraint('allowed_payment_instruments', { allowed: [{ id: '' }] })],
        false,
        { content: { payment_instrument: { id: '' } } },
      ],
      [
        'through an allowed PISP',
        [constraint('allowed_pisps', { allowed: [PISP] })],
        true,
        { content: { pisp: PISP } },
      ],
      [
        'through its namesake',
        [constraint('allowed_pisps', { allowed: [PISP] })],
        false,
        { content: { pisp: { ...PISP, domain_name: 'x.example' } } },
      ],
      ['through no PISP', [constraint('allowed_pisps', { allowed: [PISP] })], false],
      ['a second time without recurrence', [], false, { context: used(1n) }],
      [
        'at the last occurrence',
        [recurring('ON_DEMAND', { max_occurrences: 2 })],
        true,
        { context: used(1n) },
      ],
      ['after it', [recurring('ON_DEMAND', { max_occurrences: 2 })], false, { context: used(2n, 2) }],
      ['within a day', [recurring('DAILY')], false, { context: used(1n, 1, NOW - 86_399_999) }],
      ['a day later', [recurring('DAILY')], true, { context: used(1n, 1, NOW - 86_400_000) }],
      [
        'within a month',
        [recurring('MONTHLY')],
        false,
        { context: used(1n, 1, Date.parse('2027-03-01T00:00Z')) },
      ],
      ['at an unknown frequency', [recurring('HOURLY')], false],
      ['on the last day, which has no time', dates({ not_after: '2027-03-31' }), true],
      [
        'at both ends',
        dates({ not_before: '2027-03-31T12:00:00Z', not_after: '2027-03-31T07:00:00-05:00' }),
        true,
      ],
      ['after an end that is later as text', dates({ not_after: '2027-03-31T13:00:00+02:00' }), false],
      ['early, with no date of its own', dates({ not_before: '2027-04-01' }), false],
      [
        'late, with a date of its own in time',
        dates({ not_after: '2027-03-01' }),
        false,
        { content: { execution_date: '2027-02-01' } },
      ],
      ['with an unreadable end', dates({ not_after: '31.03.2027' }), false],
      ['before its own date', [], false, { content: { execution_date: '2027-04-02' } }],
      [
        'for another checkout',
        [constraint('reference', { conditional_transaction_id: 'a' })],
        false,
        { paid: { ap2Checkout: 'b' } },
      ],
      ['under an unknown constraint', [constraint('country', {})], false],
      ['under an unknown field', [constraint('budget', { currency: 'EUR', max: 9, per: 'day' })], false],
      ['under a withheld constraint', [disclosable(budget(1)[0]).entry], false],
      ['under a withheld field', [{ ...recurring(), _sd: ['digest'] }], false],
    ].map(([name, constraints, isAllowed, more = {}]) => ({ name, constraints, isAllowed, ...more })),
  )('judges a payment $name', ({ constraints, isAllowed, paid, content, context }) => {
    const chain = wallet.close(wallet.open(constraints), paid, { content });
    expect(reasonOf(chain, paid, context)).toBe(isAllowed ? 'ok' : 'ap2_constraint');
  });

  it('holds a preset field', () => {
    const open = wallet.open([], { content: { payment_instrument: { type: 'paypal', id: 'company' } } });
    expect(reasonOf(wallet.close(open))).toBe('ok');
    expect(reasonOf(wallet.close(open, {}, { content: { payment_instrument: { id: 'own' } } }))).toBe(
      'ap2_constraint',
    );
  });
});

describe('a chain', () => {
  const open = wallet.open([]);
  const opened = (changes) => wallet.close(wallet.open([], changes));
  const closed = (changes) => wallet.close(open, {}, changes);
  const stranger = new Ap2Wallet('acme', () => NOW);
  const nested = [disclosable(0)];
  while (nested.length < 250) nested.push(disclosable([[[[[[[[[[[[nested.at(-1).entry]]]]]]]]]]]]));
  const ofJwt = hash('sha256', open.split('~')[0], 'base64url');

  it('may be bound by the hash of the first JWT', () =>
    expect(reasonOf(closed({ claims: { sd_hash: undefined, issuer_jwt_hash: ofJwt } }))).toBe('ok'));

  it.each(
    Object.entries({
      'is from another user': stranger.close(stranger.open([])),
      'is closed by another agent': stranger.close(open),
      'is closed over another open mandate': `${wallet.open([])}~${wallet.close(open).split('~~')[1]}`,
      'is bound to nothing': closed({ claims: { sd_hash: undefined } }),
      'is only open': open,
      'is for another verifier': closed({ claims: { aud: 'office' } }),
      'has no nonce': closed({ claims: { nonce: undefined } }),
      'delegates further': closed({ claims: { cnf: {} } }),
      'has another type': closed({ header: { typ: 'kb+jwt' } }),
      'names another algorithm': opened({ header: { alg: 'none' } }),
      'names another hash': opened({ claims: { _sd_alg: 'sha-512' } }),
      'has a later vct': opened({ content: { vct: 'mandate.payment.open.10' } }),
      'ends in an open mandate': closed({ content: { vct: 'mandate.payment.open.1' } }),
      'expires this instant': opened({ content: { exp: SECONDS } }),
      'has an expired envelope': opened({ claims: { exp: SECONDS - 1 } }),
      'has an expired closed mandate': closed({ content: { exp: SECONDS - 1 } }),
      'is from the future': closed({ claims: { iat: SECONDS + 301 } }),
      'may be withholding its expiry': opened({ content: { _sd: ['digest'] } }),
      'has a disclosure that nothing refers to': opened({ disclosures: [disclosable('x').disclosure] }),
      'has too many disclosures': opened({ disclosures: Array(257).fill('AA') }),
      'is nested too deeply': opened({ content: { deep: JSON.parse('['.repeat(40) + ']'.repeat(40)) } }),
      'is nested too deeply through its disclosures': closed({
        content: { deep: [nested.at(-1).entry] },
        disclosures: nested.map(({ disclosure }) => disclosure),
      }),
      'has a fraction of a minor unit': wallet.close(open, { amountMinor: 640.5 }),
      'is for another amount': wallet.close(open, { amountMinor: 641 }),
      'is for another currency': wallet.close(open, { currency: 'USD' }),
      'is for another payee': wallet.close(open, { payee: 'Bookshop' }),
    }),
  )('is invalid when it %s', (_name, chain) => expect(reasonOf(chain)).toBe('ap2_invalid'));

  const behindDigest = (json) => {
    const disclosure = Buffer.from(json).toString('base64url');
    return { content: { _sd: [hash('sha256', disclosure, 'base64url')] }, disclosures: [disclosure] };
  };
  const withheld = (count) => Array.from({ length: count }, (_, nth) => ({ '...': String(nth) }));

  it.each([
    ['a number beyond a float', behindDigest('["salt","size",1e999]'), 'malformed'],
    ['a long name', { content: { ['k'.repeat(129)]: 1 } }, 'longer than 128'],
    ['a long name in a disclosure', behindDigest(`["salt","${'k'.repeat(129)}",1]`), 'longer than 128'],
    ['too many digests', { content: { list: withheld(1_024) } }, 'more than 1024 digests'],
    ['a digest twice', { content: { list: [...withheld(1), ...withheld(1)] } }, 'digest twice'],
  ])('is refused unread for %s', (_name, changes, problem) =>
    expect(readChain(closed(changes)).problem).toContain(problem),
  );

  it('may withhold a thousand payees, and disclose a claim by name', () => {
    const allowed = [...withheld(1_000), { id: 'bookshop' }];
    const long = wallet.open([constraint('allowed_payees', { allowed })]);
    expect(reasonOf(wallet.close(long, {}, behindDigest('["salt","size",1]')))).toBe('ok');
  });

  it('keeps its ids under other signatures, salts and disclosures', () => {
    const other = disclosable({ id: 'stationers' });
    const whole = wallet.open(
      [constraint('allowed_payees', { allowed: [other.entry, { id: 'bookshop' }] })],
      { disclosures: [other.disclosure] },
    );
    const close = (token, nonce = 'n') => wallet.close(token, {}, { claims: { nonce } });
    const chains = [
      close(whole),
      withOtherSignature(close(whole)),
      close(withOtherSignature(whole)),
      close(whole.replace(`${other.disclosure}~`, '')),
    ];
    const [first, ...rest] = chains.map((chain) => verdictOf(chain).record.verified);
    expect(first.closedMandateId).toBeDefined();
    expect(rest).toEqual([first, first, first]);
    expect(verdictOf(close(whole, 'm')).record.verified.closedMandateId).not.toBe(first.closedMandateId);
  });

  it('is refused once any part of it is altered', () => {
    const payee = disclosable({ id: 'bookshop' });
    const chain = wallet.close(
      wallet.open([constraint('allowed_payees', { allowed: [payee.entry] })], {
        disclosures: [payee.disclosure],
      }),
    );
    expect(reasonOf(chain)).toBe('ok');
    const pieces = chain.split(/([.~])/);
    const edit = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...'Aa0_-1"{}~.= '));
    const edited = (text, [at, removed, added]) =>
      text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + removed);
    pieces.forEach((piece, index) => {
      const inText = edit.map((each) => edited(piece, each));
      const inBytes = edit.map((each) =>
        Buffer.from(edited(Buffer.from(piece, 'base64url').toString('latin1'), each), 'latin1').toString(
          'base64url',
        ),
      );
      const atEnd = fc.constantFrom(...'BCDRSTgxyz').map((last) => piece.slice(0, -1) + last);
      fc.assert(
        fc.property(
          fc.oneof(inText, inBytes, atEnd, fc.constantFrom('', `${piece}~${piece}`, ...pieces)),
          (other) => {
            const altered = pieces.with(index, other).join('');
            if (altered.trim() !== chain) expect(reasonOf(altered)).not.toBe('ok');
          },
        ),
        { seed: index, numRuns: 120 },
      );
    });
  });
});
