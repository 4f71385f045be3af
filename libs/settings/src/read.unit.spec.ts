import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { IsString } from 'class-validator';
import {
  describeSettings,
  IsHttpUrl,
  IsTrueOrFalse,
  IsWholeNumber,
  itemsAs,
  OptionalSetting,
  ParsedBy,
  readSettings,
  Setting,
} from './index.js';

class Rule {
  @IsString() readonly claim!: string;
}

class Base {
  @Setting('OUTLAY_NAME', 'Its name') readonly name!: string;
  @Setting('OUTLAY_PORT', 'Its port') @IsWholeNumber(0, 99) readonly port: number = 80;
}

class Own extends Base {
  @Setting('OUTLAY_TLS', 'Whether') @IsTrueOrFalse() readonly tls: boolean = false;
  @OptionalSetting('OUTLAY_URL', 'Where') @IsHttpUrl() readonly url?: string;
  @OptionalSetting('OUTLAY_RULES', 'Who')
  @ParsedBy((text) => itemsAs(Rule, JSON.parse(text)), 'must be rules')
  readonly rules?: Rule[];
}

const folder = mkdtempSync(join(tmpdir(), 'outlay-settings-'));
afterAll(() => rmSync(folder, { recursive: true }));

const problemsWith = (environment): unknown => {
  try {
    return readSettings(Own, { OUTLAY_NAME: 'a', ...environment });
  } catch (error) {
    return error.problems;
  }
};

it('converts what is set, and takes an empty value as unset', () => {
  const environment = {
    OUTLAY_NAME: ' a ',
    OUTLAY_PORT: '',
    OUTLAY_TLS: 'TRUE',
    OUTLAY_URL: 'https://example.com/',
    OUTLAY_RULES: '[{"claim": "sub", "other": 1}]',
  };
  expect(readSettings(Own, environment)).toEqual({
    name: 'a',
    port: 80,
    tls: true,
    url: 'https://example.com',
    rules: [{ claim: 'sub' }],
  });
});

it('names every wrong setting in order, and quotes no value', () => {
  const wrong = {
    OUTLAY_NAME: '',
    OUTLAY_PORT: 'secret',
    OUTLAY_TLS: 'secret',
    OUTLAY_URL: 'secret',
    OUTLAY_RULES: 'secret',
  };
  expect(problemsWith(wrong)).toEqual([
    'OUTLAY_NAME is not set (Its name)',
    'OUTLAY_PORT must be a whole number from 0 to 99',
    'OUTLAY_TLS must be one of: true, false',
    'OUTLAY_URL must be an http:// or https:// URL',
    'OUTLAY_RULES must be rules',
  ]);
});

it.each(['100', '-1', '1.5', '1e1', '0x10'])('refuses the port %s', (port) => {
  expect(problemsWith({ OUTLAY_PORT: port })).toEqual([expect.stringContaining('OUTLAY_PORT must')]);
});

it.each(['{"claim": "sub"}', '[null]', '["sub"]', '[[]]', '[{"claim": 1}]'])(
  'refuses the rules %s',
  (rules) => {
    expect(problemsWith({ OUTLAY_RULES: rules })).toEqual(['OUTLAY_RULES must be rules']);
  },
);

it('reads a value from its file, unless both are set or the file is missing', () => {
  const file = join(folder, 'port');
  writeFileSync(file, '7\n');
  expect(readSettings(Own, { OUTLAY_NAME: 'a', OUTLAY_PORT_FILE: file }).port).toBe(7);
  expect(problemsWith({ OUTLAY_NAME_FILE: file, OUTLAY_PORT_FILE: `${file}.absent` })).toEqual([
    'OUTLAY_NAME and OUTLAY_NAME_FILE are both set; keep one',
    expect.stringMatching(/^OUTLAY_PORT cannot be read from OUTLAY_PORT_FILE: ENOENT/),
  ]);
});

it('judges only the settings that are asked for', () => {
  expect(readSettings(Own, { OUTLAY_PORT: '1', OUTLAY_TLS: 'wrong' }, ['port']).port).toBe(1);
});

it('describes a class with what it inherits, and without what extends it', () => {
  expect([...describeSettings(Base).keys()]).toEqual(['name', 'port']);
  expect([...describeSettings(Own).values()].map(({ whenUnset }) => whenUnset)).toEqual([
    'required',
    { default: '80' },
    { default: 'false' },
    'optional',
    'optional',
  ]);
});
