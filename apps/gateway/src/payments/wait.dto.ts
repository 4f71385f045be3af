import { LIMITS } from '#contracts';
import { WholeNumberField } from '../http/fields.js';

export class WaitQueryDto {
  @WholeNumberField(0, LIMITS.waitSeconds, {
    optional: true,
    description: 'Seconds to wait for the outcome.',
  })
  wait?: string;
}
