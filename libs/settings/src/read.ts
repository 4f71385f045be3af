import { readFileSync } from 'node:fs';
import { plainToInstance } from 'class-transformer';
import { IsOptional, validateSync } from './validators.js';

export type Environment = Readonly<Record<string, string | undefined>>;
export type SettingsClass<Settings extends object = object> = new () => Settings;

/** A row of the table of settings. */
export interface SettingDescription {
  readonly name: `OUTLAY_${string}`;
  readonly about: string;
  readonly whenUnset: 'required' | 'optional' | { readonly default: string };
}

export class SettingsError extends Error {
  constructor(readonly problems: readonly string[]) {
    super(problems.join('\n'));
  }
}

type Name = SettingDescription['name'];

const DECLARED: { owner: object; property: string; name: Name; about: string; isOptional: boolean }[] = [];

const declaring =
  (isOptional: boolean) =>
  (name: Name, about = ''): PropertyDecorator =>
  (owner, property) => {
    DECLARED.push({ owner, property: String(property), name, about, isOptional });
    // It also makes the class known to class-validator. What must be set is told apart while reading.
    IsOptional()(owner, property);
  };

/** Fills a property from the variable, or from the file that `NAME_FILE` names. It is required unless it has an initial value. */
export const Setting: (name: Name, about: string) => PropertyDecorator = declaring(false);
export const OptionalSetting: (name: Name, about?: string) => PropertyDecorator = declaring(true);

/** By property, the inherited ones first. */
export function describeSettings(type: SettingsClass): Map<string, SettingDescription> {
  const defaults = new type() as Partial<Record<string, string | number | boolean>>;
  const own = DECLARED.filter(({ owner }) => defaults instanceof owner.constructor);
  return new Map(
    own.map(({ property, name, about, isOptional }) => {
      const initial = defaults[property]?.toString();
      const whenUnset = initial === undefined ? (isOptional ? 'optional' : 'required') : { default: initial };
      return [property, { name, about, whenUnset }];
    }),
  );
}

function textOf(
  { name, about, whenUnset }: SettingDescription,
  environment: Environment,
): string | undefined {
  const file = environment[`${name}_FILE`];
  if (file && environment[name]) throw new Error(`and ${name}_FILE are both set; keep one`);
  let text: string | undefined;
  try {
    text = (file ? readFileSync(file, 'utf8') : environment[name])?.trim() || undefined;
  } catch (error) {
    throw new Error(`cannot be read from ${name}_FILE: ${(error as Error).message}`, { cause: error });
  }
  if (text === undefined && whenUnset === 'required') throw new Error(`is not set (${about})`);
  return text;
}

/** Reports every wrong setting at once, and never quotes a value. With `only`, no other property is read. */
export function readSettings<Settings extends object, Key extends keyof Settings = keyof Settings>(
  type: SettingsClass<Settings>,
  environment: Environment,
  only?: readonly Key[],
): Pick<Settings, Key> {
  const wanted = [...describeSettings(type)].filter(([property]) => only?.includes(property as Key) ?? true);
  const texts: Record<string, string> = {};
  const problems = new Map<string, string | undefined>();
  for (const [property, setting] of wanted) {
    try {
      const text = textOf(setting, environment);
      if (text !== undefined) texts[property] = text;
    } catch (error) {
      problems.set(property, (error as Error).message);
    }
  }
  const settings = plainToInstance(type, texts);
  for (const { property, constraints = {} } of validateSync(settings))
    problems.set(property, Object.values(constraints)[0]);
  const sentences = wanted.flatMap(([property, { name }]) =>
    problems.has(property) ? `${name} ${problems.get(property)}` : [],
  );
  if (sentences.length > 0) throw new SettingsError(sentences);
  return settings;
}
