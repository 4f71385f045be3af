import { createPublicKey, type JsonWebKey } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import {
  actorOf,
  parseWith,
  SignedTerms,
  type Caller,
  type Issuer,
  type IssuerJwk,
  type Terms,
} from '#contracts';
import { Database, EventStore, hasRows } from '#eventing';
import {
  checkTerms,
  issuerIdOf,
  issuerJwkOf,
  OWN_ISSUER,
  signTerms,
  verifyTerms,
  type VerifiedTerms,
} from '#spending';
import { Problem, SETTINGS, valid } from '#service';
import type { PolicySettings } from '../settings.js';
import { DEPLOYMENT_STREAM } from '../streams.js';
import { IssuerEntity } from './issuer.entity.js';

/** Whose signature makes terms a mandate. A mandate is verified once, so retiring its issuer leaves it in force. */
@Injectable()
export class IssuersService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** Verifies `{jws}`, or signs plain terms with the deployment's own key, as `complete` gives them. */
  async signedTermsIn(body: unknown, complete: (terms: Terms) => Promise<Terms>): Promise<VerifiedTerms> {
    const { deployment, plainTerms } = this.settings;
    const ownKey = plainTerms ? this.settings.issuerKey : undefined;
    if (typeof body === 'object' && body !== null && 'jws' in body) {
      const { jws } = valid(parseWith(SignedTerms, body));
      const added = (await this.list()).filter(({ retiredAt }) => retiredAt === null);
      const own = ownKey ? [{ name: OWN_ISSUER, publicKey: ownKey.publicJwk }] : [];
      return valid(await verifyTerms(jws.trim(), deployment, [...added, ...own]));
    }
    if (!ownKey) {
      throw new Problem(
        403,
        'plain-terms-refused',
        'This deployment takes only signed mandates. Send {"jws": ...} from "outlay mandate sign".',
      );
    }
    const terms = await complete(valid(checkTerms(body)));
    return { issuer: OWN_ISSUER, terms, jws: await signTerms(terms, deployment, ownKey.privateKey) };
  }

  /** Terms that name an issuer with no ES256 key could never pay. */
  async assertCanSignAp2({ requireAp2 }: Terms): Promise<void> {
    if (!requireAp2) return;
    const usable = (await this.list()).filter(
      ({ retiredAt, publicKey }) => retiredAt === null && publicKey.kty === 'EC',
    );
    const index = requireAp2.issuers.findIndex((name) => !usable.some((issuer) => issuer.name === name));
    if (index >= 0)
      throw Problem.invalidField(
        `requireAp2.issuers[${index}]`,
        'must name an issuer with a P-256 key; see GET /v1/issuers',
      );
  }

  async list(): Promise<Issuer[]> {
    const issuers = await this.database.orm.getRepository(IssuerEntity).find({ order: { addedAt: 'DESC' } });
    return issuers.map((issuer) => ({
      ...issuer,
      addedAt: issuer.addedAt.toISOString(),
      retiredAt: issuer.retiredAt?.toISOString() ?? null,
    }));
  }

  async add(name: string, key: unknown, caller: Caller): Promise<Issuer> {
    if (name === OWN_ISSUER) throw Problem.invalidField('name', "is reserved for the deployment's own key");
    const publicKey = readPublicKey(key);
    const issuerId = issuerIdOf(publicKey);
    await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [DEPLOYMENT_STREAM]);
      const [known] = await tx.query<{ name: string; retired_at: Date | null }>(
        'SELECT name, retired_at FROM issuers WHERE id = $1',
        [issuerId],
      );
      if (known?.name === name && !known.retired_at) return;
      // Under a second name, every mandate that it ever signed could be registered afresh.
      if (known || publicKey.x === this.settings.issuerKey?.publicJwk.x) {
        throw Problem.conflict(
          'This key was added before, under another name or since retired. Make a new key.',
        );
      }
      const data = { issuerId, name, publicKey, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'issuer.added', stream: DEPLOYMENT_STREAM, data }]);
    });
    return this.get(issuerId);
  }

  async retire(issuerId: string, caller: Caller): Promise<Issuer> {
    await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [DEPLOYMENT_STREAM]);
      if (!(await hasRows(tx, 'SELECT FROM issuers WHERE id = $1 AND retired_at IS NULL', [issuerId])))
        return;
      await this.eventStore.record(tx, [
        {
          type: 'issuer.retired',
          stream: DEPLOYMENT_STREAM,
          data: { issuerId, by: actorOf(caller) },
        },
      ]);
    });
    return this.get(issuerId);
  }

  private async get(id: string): Promise<Issuer> {
    const issuer = (await this.list()).find((each) => each.id === id);
    if (!issuer) throw Problem.notFound('There is no issuer with this id. GET /v1/issuers lists them.');
    return issuer;
  }
}

function readPublicKey(key: unknown): IssuerJwk {
  const refuse = (message: string): Problem => Problem.invalidField('publicKey', message);
  if (/PRIVATE KEY|"d":/.test(JSON.stringify(key)))
    throw refuse('is a private key; send only the public half');
  try {
    const jwk = issuerJwkOf(
      createPublicKey(typeof key === 'string' ? key : { format: 'jwk', key: key as JsonWebKey }),
    );
    if (jwk) return jwk;
  } catch {
    // It is no key at all.
  }
  throw refuse('must be an Ed25519 or P-256 public key, as a JWK or in PEM form');
}
