import fc from 'fast-check';
import { converted, convertedBack, factorOf, isFarFrom, pairOf, ratesBetween, usableUntil } from './rates.js';
import { unusualIn } from './unusual.js';

const rate = (from, to, value, day = '2027-01-04') => ({ from, to, rate: value, day, version: 1 });

describe('a conversion', () => {
  it.each([
    [1000n, [rate('USD', 'EUR', '0.9')], 'EUR', 900n],
    [1n, [rate('USD', 'EUR', '0.9')], 'EUR', 1n],
    [110n, [rate('USD', 'EUR', '1.1')], 'EUR', 121n],
    [1000n, [rate('EUR', 'USD', '1.08')], 'EUR', 926n],
    [1080n, [rate('EUR', 'USD', '1.08')], 'EUR', 1000n],
    [1080n, [rate('EUR', 'USD', '1.08'), rate('EUR', 'GBP', '0.85')], 'GBP', 850n],
    [101n, [rate('EUR', 'JPY', '160.5')], 'JPY', 16300n],
    [16000n, [rate('EUR', 'JPY', '160')], 'EUR', 100n],
  ])('of %d at %j into %s is exact, and then rounded up to %d', (cents, rates, to, expected) => {
    expect(converted(cents, factorOf(rates, to))).toBe(expected);
  });

  it('back gives the most that fits', () => {
    const given = [
      fc.bigInt(0n, 10n ** 12n),
      fc.integer({ min: 1, max: 10 ** 7 }),
      fc.boolean(),
      fc.boolean(),
    ];
    fc.assert(
      fc.property(...given, (room, digits, isInverse, isToYen) => {
        const [from, to] = isToYen ? ['EUR', 'JPY'] : ['JPY', 'EUR'];
        const value = (digits / 10 ** 4).toFixed(4);
        const factor = factorOf([isInverse ? rate(to, from, value) : rate(from, to, value)], to);
        const most = convertedBack(room, factor, from);
        return converted(most, factor) <= room && converted(most + (isToYen ? 1n : 100n), factor) > room;
      }),
      { seed: 1 },
    );
  });

  it('takes the newer of a direct rate and the way through the euro, and lasts as long as its oldest part', () => {
    const legs = [rate('EUR', 'USD', '1.08', '2027-01-05'), rate('EUR', 'GBP', '0.85', '2027-01-04')];
    const between = (...rates) =>
      ratesBetween((pair) => rates.find((each) => pairOf(each) === pair), 'USD', 'GBP');
    const [older, same] = ['2027-01-03', '2027-01-04'].map((day) => rate('GBP', 'USD', '1.27', day));
    expect([between(...legs, older), between(...legs, same), between(legs[0])]).toEqual([
      legs,
      [same],
      undefined,
    ]);
    expect(usableUntil(legs)).toBe('2027-02-04');
  });

  it.each([
    ['1.1', false],
    ['0.9', false],
    ['1.100001', true],
    ['0.899999', true],
  ])('from 1 to %s is more than a tenth: %s', (value, isFar) => {
    const [before, after] = ['1', value].map((each) => factorOf([rate('USD', 'EUR', each)], 'EUR'));
    expect(isFarFrom(before, after)).toBe(isFar);
  });
});

describe('what is unusual', () => {
  const USUAL = {
    cents: 3000n,
    currency: 'EUR',
    isRefund: false,
    isFirstToAccount: false,
    earlierAmounts: [],
    tiers: [],
    dayCents: 3000n,
    earlierDays: [],
  };

  it.each([
    [{}, []],
    [{ isFirstToAccount: true }, ['first_payment']],
    [{ isFirstToAccount: true, isRefund: true }, []],
    [{ formerAccount: 'old@example.com' }, ['account_changed']],
    [{ earlierAmounts: [1000n, 900n, 9000n] }, ['above_usual_amount']],
    [{ earlierAmounts: [1001n, 900n, 9000n] }, []],
    [{ earlierAmounts: [100n, 100n] }, []],
    [{ tiers: [{ above: '30.00' }] }, ['just_under_tier']],
    [{ tiers: [{ above: '10.00' }, { above: '31.57' }] }, ['just_under_tier']],
    [{ tiers: [{ above: '29.99' }, { above: '31.58' }] }, []],
    [{ earlierDays: Array(5).fill(1000n) }, ['above_usual_day']],
    [{ earlierDays: Array(4).fill(1000n) }, []],
  ])('case %#', (changes, kinds) => {
    expect(unusualIn({ ...USUAL, ...changes }).map(({ kind }) => kind)).toEqual(kinds);
  });
});
