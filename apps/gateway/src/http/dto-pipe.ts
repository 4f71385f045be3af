import {
  ValidationPipe,
  type ArgumentMetadata,
  type PipeTransform,
  type ValidationError,
} from '@nestjs/common';
import type { FieldError } from '#contracts';
import { Problem } from '#service';

function fieldErrorOf({ property, value, constraints = {} }: ValidationError): FieldError {
  const field = property.slice(0, 120);
  if (constraints.whitelistValidation)
    return { field, message: 'is not a known field; check its spelling or remove it' };
  if (value === undefined) return { field, message: 'is required' };
  const [message = 'is not valid'] = Object.values(constraints);
  return { field, message: message.replace(`${property} `, '') };
}

const validation = new ValidationPipe({
  whitelist: true,
  forbidNonWhitelisted: true,
  validateCustomDecorators: true,
  exceptionFactory: (errors) => Problem.invalid(errors.slice(0, 20).map(fieldErrorOf)),
});

/** Most proposals come with no query, and checking that again would cost as much as checking their body. */
const whenEmpty = new Map<unknown, Promise<unknown>>();

/** Checks any body or query whose parameter is typed as a DTO class. */
export const dtoPipe: PipeTransform = {
  transform(value: unknown, metadata: ArgumentMetadata): unknown {
    const isDto =
      metadata.metatype !== undefined && metadata.metatype !== Object && metadata.metatype !== String;
    if (!isDto) return value;
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      throw Problem.invalid([{ field: 'body', message: 'must be a JSON object' }]);
    }
    if (Object.keys(value).length > 0) return validation.transform(value, metadata);
    const checked = whenEmpty.get(metadata.metatype) ?? validation.transform(value, metadata);
    whenEmpty.set(metadata.metatype, checked);
    return checked;
  },
};
