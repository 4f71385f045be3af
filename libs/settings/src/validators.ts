// class-validator's index loads over 300 files, the world's phone numbers among them. These few need a tenth of that.
import { createRequire } from 'node:module';
import type * as ClassValidator from 'class-validator';

type Exports = typeof ClassValidator;

/** Each file has the exports of its own name. */
const load = (file: string): Exports =>
  createRequire(import.meta.url)(`class-validator/cjs/${file}.js`) as Exports;

export const ArrayNotEmpty: Exports['ArrayNotEmpty'] = load('decorator/array/ArrayNotEmpty').ArrayNotEmpty;
export const Equals: Exports['Equals'] = load('decorator/common/Equals').Equals;
export const IsBoolean: Exports['IsBoolean'] = load('decorator/typechecker/IsBoolean').IsBoolean;
export const IsIn: Exports['IsIn'] = load('decorator/common/IsIn').IsIn;
export const IsInt: Exports['IsInt'] = load('decorator/typechecker/IsInt').IsInt;
export const isObject: Exports['isObject'] = load('decorator/typechecker/IsObject').isObject;
export const IsOptional: Exports['IsOptional'] = load('decorator/common/IsOptional').IsOptional;
export const IsString: Exports['IsString'] = load('decorator/typechecker/IsString').IsString;
export const Length: Exports['Length'] = load('decorator/string/Length').Length;
export const Matches: Exports['Matches'] = load('decorator/string/Matches').Matches;
export const Max: Exports['Max'] = load('decorator/number/Max').Max;
export const Min: Exports['Min'] = load('decorator/number/Min').Min;
export const ValidateBy: Exports['ValidateBy'] = load('decorator/common/ValidateBy').ValidateBy;
export const ValidateIf: Exports['ValidateIf'] = load('decorator/common/ValidateIf').ValidateIf;

const { Validator } = load('validation/Validator');

export const validateSync = (
  object: object,
  options?: ClassValidator.ValidatorOptions,
): ClassValidator.ValidationError[] => new Validator().validateSync(object, options);
