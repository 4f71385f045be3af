import { nameKeyOf } from './name-key.js';

it.each([
  [
    'Acme Video',
    'Acme Video, Inc.',
    'ACME Video Inc',
    'acme-video L.L.C.',
    'AcmeVideoInc',
    'The Acme Video Co., Ltd.',
  ],
  ['Acme Video', 'Ａｃｍｅ Ｖｉｄｅｏ', 'Ac\u200bme Video™', '\u0410cme Vid\u0435o', ' Acmé  Vidéo S. A. '],
  ['Acme Video, Inc.', 'Acme Video, Inc. (US)', 'Acme Video [new]', '(NEW) Acme Video', 'Acme Video (US'],
  [
    'Acme Video, Inc.',
    'Acme Video Inc. - NEW BANK',
    'Acme Video—new bank',
    'Acme Video L.L.C. new bank',
    'Acme Video Co. - 2',
  ],
  ['Acme Video, Inc.', 'Acme Video, lnc.', 'Acme Video, ΙΝC.', 'Acme Video 1nc', 'Acrne Vlde0', 'Acme νideo'],
  ['ΝΙΚΟΣ ΖΗΣΗΣ', 'Νίκος Ζήσης'],
  ['Müller & Söhne GmbH & Co. KG', 'Mueller und Soehne', 'MULLER + SOHNE AG'],
  ['Straße Łódź Sp. z o.o.', 'STRASSE LODZ'],
  ['Smith & Sons Pty Ltd', 'Smith and Sons'],
])('takes the spellings of %s for one name', (...names) => {
  expect(new Set(names.map(nameKeyOf)).size).toBe(1);
});

it('keeps other names apart, also those that are only a legal form or have no letters', () => {
  const names = [
    'Acme Video',
    'Acme Audio',
    'Acme',
    'Acme Video 2',
    'John Smith',
    'John Smithson',
    'John Smith-Jones',
    'Blue Spa Hotel',
    'Blue Spa Supplies',
    'The Limited Store',
    'The Limited Press',
    'Dr - Smith',
    'Dr - Jones',
    '(One)',
    '(Two)',
    'Supplier 1',
    'Supplier 10',
    'Inc',
    'Ltd',
    'Zinc',
    'Z',
    '株式',
    '会社',
    'कमल',
    'कमाल',
    '***',
    '+++',
  ];
  expect(new Set(names.map(nameKeyOf)).size).toBe(names.length);
});
