import { readFileSync } from 'node:fs';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Throws an error whose message continues a sentence that begins with the setting's name. It never quotes the value. */
export type Parser<Value> = (text: string) => Value;

/** One `OUTLAY_*` variable. `NAME_FILE` may name a file that holds the value instead. */
export class Setting<Value> {
  constructor(
    readonly name: `OUTLAY_${string}`,
    readonly about: string,
    private readonly parse: Parser<Value>,
    readonly whenUnset: 'required' | 'optional' | { readonly default: string } = 'required',
  ) {}

  default(text: string): Setting<Value> {
    return new Setting(this.name, this.about, this.parse, { default: text });
  }

  optional(): Setting<Value | undefined> {
    return new Setting<Value | undefined>(this.name, this.about, this.parse, 'optional');
  }

  read(environment: Environment): Value {
    const given = this.textIn(environment);
    if (given) return this.parse(given);
    if (this.whenUnset === 'required') throw new Error(`is not set (${this.about})`);
    return this.whenUnset === 'optional' ? (undefined as Value) : this.parse(this.whenUnset.default);
  }

  private textIn(environment: Environment): string | undefined {
    const file = environment[`${this.name}_FILE`];
    if (!file) return environment[this.name]?.trim();
    if (environment[this.name]) throw new Error(`and ${this.name}_FILE are both set; keep one`);
    try {
      return readFileSync(file, 'utf8').trim();
    } catch (error) {
      throw new Error(`cannot be read from ${this.name}_FILE: ${(error as Error).message}`, { cause: error });
    }
  }
}

export function setting<Value>(
  name: `OUTLAY_${string}`,
  about: string,
  parse: Parser<Value>,
): Setting<Value> {
  return new Setting(name, about, parse);
}

export type SettingsSpec = Readonly<Record<string, Setting<unknown>>>;
export type SettingsOf<Spec extends SettingsSpec> = {
  readonly [Key in keyof Spec]: Spec[Key] extends Setting<infer Value> ? Value : never;
};

export class SettingsError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}

/** Reports every wrong setting at once. */
export function readSettings<Spec extends SettingsSpec>(
  spec: Spec,
  environment: Environment,
): SettingsOf<Spec> {
  const problems: string[] = [];
  const values: Record<string, unknown> = {};
  for (const [key, each] of Object.entries(spec)) {
    try {
      values[key] = each.read(environment);
    } catch (error) {
      problems.push(`${each.name} ${(error as Error).message}`);
    }
  }
  if (problems.length > 0) throw new SettingsError(problems);
  return values as SettingsOf<Spec>;
}

export const asText: Parser<string> = (text) => text;

export const asList: Parser<string[]> = (text) => text.split(/[\s,]+/).filter((item) => item !== '');

export const asBoolean: Parser<boolean> = (text) =>
  asChoice(['true', 'false'])(text.toLowerCase()) === 'true';

export function asChoice<const Choice extends string>(choices: readonly Choice[]): Parser<Choice> {
  return (text) => {
    if (!choices.includes(text as Choice)) throw new Error(`must be one of: ${choices.join(', ')}`);
    return text as Choice;
  };
}

export function asInteger(min: number, max: number): Parser<number> {
  return (text) => {
    const value = /^-?\d+$/.test(text) ? Number(text) : NaN;
    if (!(value >= min && value <= max)) throw new Error(`must be a whole number from ${min} to ${max}`);
    return value;
  };
}

export function asMatching(pattern: RegExp, description: string): Parser<string> {
  return (text) => {
    if (!pattern.test(text)) throw new Error(`must be ${description}`);
    return text;
  };
}

export const asPem: Parser<string> = asMatching(/-----BEGIN /, 'PEM text');

/** Without a trailing slash. */
export const asHttpUrl: Parser<string> = (text) => {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new Error('must be an http:// or https:// URL');
  return text.replace(/\/+$/, '');
};
