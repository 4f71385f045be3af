import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES, type ServiceName } from '#contracts';
import { hashOfKey, newKey } from '#gateway';
import { verifierKeyOf } from '#ledger-proofs';
import { generateSigningKeyPem, readSigningKey } from '#signing';
import { writePrivateFile } from './files.js';

type SecretName = 'signing-key' | 'database-password' | 'kafka-password' | 'admin-key-hash' | 'issuer-key';

const newPassword = (): string => randomBytes(24).toString('hex');

/** A deployment's keys as files: a folder for each service, which holds only what that service may know. */
export class SecretsFolder {
  /** Written last, so its presence means that the rest is there. */
  readonly trustedKeysFile: string;
  readonly adminKeyFile: string;

  constructor(readonly path: string) {
    this.trustedKeysFile = join(path, 'public', 'trusted-keys.json');
    this.adminKeyFile = join(path, 'admin-key');
  }

  /** `owner` is the role that owns the database and runs the migrations. */
  fileOf(holder: ServiceName | 'owner', name: SecretName): string {
    return join(this.path, holder, name);
  }

  generate(): void {
    const keys = SERVICES.map((service) => {
      const pem = generateSigningKeyPem();
      writePrivateFile(this.fileOf(service, 'signing-key'), pem);
      writePrivateFile(this.fileOf(service, 'database-password'), newPassword());
      writePrivateFile(this.fileOf(service, 'kafka-password'), newPassword());
      return { ...readSigningKey(pem).publicJwk, service };
    });
    writePrivateFile(this.fileOf('owner', 'database-password'), newPassword());
    const adminKey = newKey();
    writePrivateFile(this.adminKeyFile, `${adminKey}\n`);
    writePrivateFile(this.fileOf('gateway', 'admin-key-hash'), hashOfKey(adminKey));
    writePrivateFile(this.fileOf('mandate-policy', 'issuer-key'), generateSigningKeyPem());
    writePrivateFile(this.trustedKeysFile, `${JSON.stringify({ keys }, null, 2)}\n`);
  }

  read(file: string): string {
    return readFileSync(file, 'utf8').trim();
  }

  ledgerKey(origin: string): string {
    return verifierKeyOf(origin, readSigningKey(this.read(this.fileOf('ledger', 'signing-key'))).publicJwk);
  }
}
