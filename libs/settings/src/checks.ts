import { plainToInstance, Transform } from 'class-transformer';
import type { ValidatorOptions } from 'class-validator';
import { IsBoolean, IsIn, IsInt, Matches, Max, Min, ValidateBy, validateSync } from './validators.js';

// Each message continues a sentence that begins with the setting's name, and never quotes the value.

const all =
  (...decorators: PropertyDecorator[]): PropertyDecorator =>
  (owner, property) =>
    decorators.forEach((decorate) => decorate(owner, property));

const FromText = (convert: (text: string) => unknown): PropertyDecorator =>
  Transform(({ value }) => convert(value as string));

export function IsWholeNumber(min: number, max: number): PropertyDecorator {
  const options = { message: `must be a whole number from ${min} to ${max}` };
  const toNumber = FromText((text) => (/^-?\d+$/.test(text) ? Number(text) : text));
  return all(toNumber, IsInt(options), Min(min, options), Max(max, options));
}

export function IsTrueOrFalse(): PropertyDecorator {
  const toBoolean = FromText((text) => (/^(true|false)$/i.test(text) ? /true/i.test(text) : text));
  return all(toBoolean, IsBoolean({ message: 'must be one of: true, false' }));
}

export const IsOneOf = (choices: readonly string[]): PropertyDecorator =>
  IsIn(choices, { message: `must be one of: ${choices.join(', ')}` });

export const IsPem = (): PropertyDecorator => Matches(/-----BEGIN /, { message: 'must be PEM text' });

export const Satisfies = (validate: (text: string) => boolean, message: string): PropertyDecorator =>
  ValidateBy({ name: 'satisfies', validator: { validate } }, { message });

/** For a value that is known to be right only once it is parsed. Give `message` if what `parse` throws could quote it. */
export function ParsedBy(parse: (text: string) => unknown, message?: string): PropertyDecorator {
  const toValueOrError = FromText((text) => {
    try {
      return parse(text);
    } catch (error) {
      return new Error(message ?? (error as Error).message);
    }
  });
  const isParsed = ValidateBy(
    { name: 'isParsed', validator: { validate: (value) => !(value instanceof Error) } },
    { message: ({ value }) => (value as Error).message },
  );
  return all(toValueOrError, isParsed);
}

export const listIn = (text: string): string[] => text.split(/[\s,]+/).filter((item) => item !== '');

export const IsList = (): PropertyDecorator => FromText(listIn);

/** Without a trailing slash. */
export function httpUrlIn(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new Error('must be an http:// or https:// URL');
  return text.replace(/\/+$/, '');
}

export const IsHttpUrl = (): PropertyDecorator => ParsedBy(httpUrlIn);

/** The items of a list in JSON, each checked against a class. Fields that the class lacks are dropped. */
export function itemsAs<Item extends object>(
  type: new () => Item,
  json: unknown,
  options?: ValidatorOptions,
): Item[] {
  const items = Array.isArray(json) ? plainToInstance(type, json as unknown[]) : undefined;
  const isValid = (item: unknown): boolean =>
    item instanceof type && validateSync(item, { whitelist: true, ...options }).length === 0;
  if (!items?.every(isValid)) throw new Error(`must be a list of ${type.name}`);
  return items;
}
