import { z } from 'zod';
import {
  IsList,
  IsTrueOrFalse,
  IsWholeNumber,
  OptionalSetting,
  readSettings,
  Satisfies,
  type Environment,
} from '#settings';

/** The credentials of one REST app of the simulated account. */
export interface SimulatorClient {
  readonly id: string;
  readonly secret: string;
  readonly canSpend: boolean;
  /** As real tokens for search can. */
  readonly canRefund?: boolean;
}

export interface SimulatorOptions {
  readonly host: string;
  /** 0 picks a free port. */
  readonly port: number;
  /** Without it the books last as long as the process. */
  readonly dataDir?: string;
  readonly clients: readonly SimulatorClient[];
  readonly webhookUrl?: string;
  readonly webhookId: string;
  /** The event types subscribed to. A trailing `*` matches any ending. */
  readonly webhookEvents?: readonly string[];
  /** The address in links and certificate URLs, where it differs from the one listened on. */
  readonly publicUrl?: string;
}

const URL_SPELLING = 'must be an http or https URL';
export const HttpUrl = z.url({ protocol: /^https?$/, error: URL_SPELLING });
const isHttpUrl = (text: string): boolean => HttpUrl.safeParse(text).success;

class SimulatorSettings {
  @OptionalSetting('OUTLAY_HOST') readonly host: string = '127.0.0.1';
  @OptionalSetting('OUTLAY_PORT') @IsWholeNumber(0, 65_535) readonly port: number = 4100;
  @OptionalSetting('OUTLAY_SIMULATOR_DATA_DIR') readonly dataDir?: string;
  @OptionalSetting('OUTLAY_SIMULATOR_CLIENT_ID') readonly id: string = 'simulator-spender';
  @OptionalSetting('OUTLAY_SIMULATOR_CLIENT_SECRET') readonly secret: string = 'simulator-spender-secret';
  @OptionalSetting('OUTLAY_SIMULATOR_READER_CLIENT_ID') readonly readerId: string = 'simulator-reader';
  @OptionalSetting('OUTLAY_SIMULATOR_READER_CLIENT_SECRET') readonly readerSecret: string =
    'simulator-reader-secret';
  @OptionalSetting('OUTLAY_SIMULATOR_READER_CAN_REFUND') @IsTrueOrFalse() readonly canRefund: boolean = false;
  @OptionalSetting('OUTLAY_SIMULATOR_WEBHOOK_URL')
  @Satisfies(isHttpUrl, URL_SPELLING)
  readonly webhookUrl?: string;
  @OptionalSetting('OUTLAY_SIMULATOR_WEBHOOK_ID') readonly webhookId: string = 'SIMULATORWEBHOOK1';
  @OptionalSetting('OUTLAY_SIMULATOR_WEBHOOK_EVENTS') @IsList() readonly webhookEvents?: string[];
  @OptionalSetting('OUTLAY_SIMULATOR_PUBLIC_URL')
  @Satisfies(isHttpUrl, URL_SPELLING)
  readonly publicUrl?: string;
}

export function simulatorOptionsFromEnv(environment: Environment): SimulatorOptions {
  const { id, secret, readerId, readerSecret, canRefund, ...options } = readSettings(
    SimulatorSettings,
    environment,
  );
  const clients = [
    { id, secret, canSpend: true },
    { id: readerId, secret: readerSecret, canSpend: false, canRefund },
  ];
  return { ...options, clients };
}
