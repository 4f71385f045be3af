import { STATUS_CODES } from 'node:http';
import { describeFieldErrors, type FieldError, type Parsed, type ProblemBody } from '#contracts';

/** Thrown at the HTTP edge, and answered as an RFC 9457 problem. `detail` names the cause and the fix. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly extras: {
      readonly errors?: readonly FieldError[];
      readonly retryAfterSeconds?: number;
      /** For a 401's `WWW-Authenticate`. */
      readonly challenge?: string;
    } & Pick<ProblemBody, 'paymentId' | 'paymentStatus'> = {},
  ) {
    super(detail);
  }

  static invalid(errors: readonly FieldError[]): Problem {
    return new Problem(400, 'invalid-request', describeFieldErrors(errors), { errors });
  }

  static invalidField(field: string, message: string): Problem {
    return Problem.invalid([{ field, message }]);
  }

  static forbidden(detail: string): Problem {
    return new Problem(403, 'forbidden', detail);
  }

  static notFound(detail: string): Problem {
    return new Problem(404, 'not-found', detail);
  }

  static conflict(detail: string): Problem {
    return new Problem(409, 'conflict', detail);
  }

  static tooLarge(detail: string): Problem {
    return new Problem(413, 'too-large', detail);
  }

  static tooManyRequests(detail: string, retryAfterSeconds = 1): Problem {
    return new Problem(429, 'too-many-requests', detail, { retryAfterSeconds });
  }

  static unavailable(detail: string): Problem {
    return new Problem(503, 'unavailable', detail, { retryAfterSeconds: 1 });
  }

  /** Passes on a problem that another service answered. */
  static from({ status, type, detail, errors, paymentId, paymentStatus }: ProblemBody): Problem {
    const retryAfterSeconds = status === 429 || status === 503 ? 1 : undefined;
    return new Problem(status, type.slice(type.lastIndexOf(':') + 1), detail, {
      errors,
      retryAfterSeconds,
      paymentId,
      paymentStatus,
    });
  }

  toBody(): ProblemBody {
    return {
      type: `urn:outlay:problem:${this.code}`,
      title: STATUS_CODES[this.status] ?? 'Error',
      status: this.status,
      detail: this.message,
      paymentId: this.extras.paymentId,
      paymentStatus: this.extras.paymentStatus,
      errors: this.extras.errors && [...this.extras.errors],
    };
  }
}

/** The value, or a 400 that names the fields. */
export function valid<Value>(parsed: Parsed<Value>): Value {
  if (!parsed.ok) throw Problem.invalid(parsed.errors);
  return parsed.value;
}

/** For `catch`: gives `fallback` in place of a problem, and throws anything else on. */
export function onProblem<Fallback>(fallback: Fallback): (error: unknown) => Promise<Fallback> {
  return (error) => (error instanceof Problem ? Promise.resolve(fallback) : Promise.reject(error as Error));
}
