import { Injectable } from '@nestjs/common';
import type { Run, RunCover } from '#contracts';

@Injectable()
export class BalanceService {
  coverOf(_run: Run): Promise<RunCover> {
    const message = "PayPal's balance is not known.";
    return Promise.resolve({
      available: null,
      asOf: null,
      ageSeconds: null,
      isCovered: null,
      shortfall: null,
      message,
    });
  }
}
