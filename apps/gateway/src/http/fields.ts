import { applyDecorators } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { IsIn, ValidateBy, ValidateIf } from 'class-validator';
import { Instant, LIMITS } from '#contracts';

/** DTO fields: each decorator both checks a field and describes it in the OpenAPI document. */
interface FieldOptions {
  readonly optional?: boolean;
  readonly description?: string;
}

export function Field(
  schema: ApiPropertyOptions,
  check: PropertyDecorator,
  { optional, description }: FieldOptions,
): PropertyDecorator {
  return applyDecorators(
    ApiProperty({ ...schema, required: !optional, description } as ApiPropertyOptions),
    check,
    // Not IsOptional, which would let null through to the services.
    ...(optional ? [ValidateIf((_dto: object, value: unknown) => value !== undefined)] : []),
  );
}

export function Satisfies(test: (value: unknown) => boolean, message: string): PropertyDecorator {
  return ValidateBy({ name: 'satisfies', validator: { validate: test, defaultMessage: () => message } });
}

export function TextField({
  max = LIMITS.nameChars,
  ...options
}: FieldOptions & { max?: number } = {}): PropertyDecorator {
  const fits = (value: unknown): boolean =>
    typeof value === 'string' && value.length <= max && (options.optional === true || value.trim() !== '');
  return Field(
    { type: 'string', maxLength: max },
    Satisfies(fits, `must be text of ${options.optional ? 'at most' : '1 to'} ${max} characters`),
    options,
  );
}

export function ChoiceField(choices: readonly string[], options: FieldOptions = {}): PropertyDecorator {
  return Field(
    { type: 'string', enum: [...choices] },
    IsIn(choices, { message: `must be one of: ${choices.join(', ')}` }),
    options,
  );
}

export function InstantField(options: FieldOptions = {}): PropertyDecorator {
  const check = Satisfies(
    (value) => Instant.safeParse(value).success && Date.parse(value as string) >= 0,
    'must be a date and time with a zone, such as 2027-01-01T00:00:00Z (in a URL, write + as %2B)',
  );
  return Field({ type: 'string', format: 'date-time' }, check, options);
}

/** In a query, where every value is text. */
export function WholeNumberField(
  minimum: number,
  maximum: number,
  options: FieldOptions = {},
): PropertyDecorator {
  const fits = (value: unknown): boolean =>
    typeof value === 'string' && /^\d+$/.test(value) && Number(value) >= minimum && Number(value) <= maximum;
  return Field(
    { type: 'integer', minimum, maximum },
    Satisfies(fits, `must be a whole number from ${minimum} to ${maximum}`),
    options,
  );
}

export class PageQueryDto {
  @TextField({ optional: true, max: 1_000, description: 'The `next` of the page before.' })
  cursor?: string;

  @WholeNumberField(1, LIMITS.pageItems, { optional: true, description: '50 by default.' })
  limit?: string;
}

export class ReasonDto {
  @TextField({ optional: true, max: LIMITS.noteChars, description: 'Kept in the ledger for good.' })
  reason?: string;
}
