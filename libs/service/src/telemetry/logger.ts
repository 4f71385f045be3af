import { pino, type DestinationStream } from 'pino';

/** A class only so that Nest can inject it; the value is a pino logger. Log causes as text, never whole objects. */
export abstract class Logger {
  abstract readonly debug: (fields: object, message: string) => void;
  abstract readonly info: (fields: object, message: string) => void;
  abstract readonly warn: (fields: object, message: string) => void;
  abstract readonly error: (fields: object, message: string) => void;
}

/** One JSON object a line, which also keeps a caller's text from forging lines or steering a terminal. */
export function createLogger(service: string, level: string, destination?: DestinationStream): Logger {
  return pino(
    {
      level,
      base: { service },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination,
  );
}
