import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Instant } from '../values.js';

/** Each field has one message for every way of being wrong, and says in the OpenAPI document what it takes. */
const saying = (message: string) => ({
  error: ({ input }: { input: unknown }): string => (input === undefined ? 'is required' : message),
});

function textThat(fits: (text: string) => boolean, message: string): z.ZodString {
  return z.string(saying(message)).refine(fits, message);
}

export function text(maxLength: number = LIMITS.nameChars): z.ZodString {
  return textThat(
    (value) => value.length <= maxLength && value.trim() !== '',
    `must be text of 1 to ${maxLength} characters`,
  ).meta({ maxLength });
}

export function optionalText(maxLength: number = LIMITS.nameChars): z.ZodOptional<z.ZodString> {
  return textThat((value) => value.length <= maxLength, `must be text of at most ${maxLength} characters`)
    .meta({ maxLength })
    .optional();
}

export function choice<const Choice extends string>(
  choices: readonly Choice[],
): z.ZodEnum<{ [Key in Choice]: Key }> {
  return z.enum(choices, saying(`must be one of: ${choices.join(', ')}`));
}

export const optionalInstant = textThat(
  (value) => Instant.safeParse(value).success && Date.parse(value) >= 0,
  'must be a date and time with a zone, such as 2027-01-01T00:00:00Z (in a URL, write + as %2B)',
)
  .meta({ format: 'date-time' })
  .optional();

/** In a query, where every value is text. */
export function wholeNumber(minimum: number, maximum: number): z.ZodString {
  return textThat(
    (value) => /^\d+$/.test(value) && Number(value) >= minimum && Number(value) <= maximum,
    `must be a whole number from ${minimum} to ${maximum}`,
  ).meta({ type: 'integer', minimum, maximum });
}

/** A query or a small body. An unknown field is an error. */
export function dto<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code }) => (code === 'invalid_type' ? 'must be a JSON object' : undefined),
  });
}

export const paging = {
  cursor: optionalText(1_000).describe('The `next` of the page before.'),
  limit: wholeNumber(1, LIMITS.pageItems).optional().describe('50 by default.'),
};

export const FROM = 'An instant, or a day such as 2027-01-01.';
export const TO = 'An instant, which is left out, or a day, which is included.';

export const period = {
  timeZone: optionalText().describe(
    'The zone of whole days, such as Europe/Berlin. By default the accounting zone, or else UTC.',
  ),
  from: optionalText().describe(FROM),
  to: optionalText().describe(TO),
};
