import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { IssuerJwk } from '#contracts';

@Entity('issuers')
export class IssuerEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('jsonb', { name: 'public_key' }) publicKey!: IssuerJwk;
  @Column('timestamptz', { name: 'added_at' }) addedAt!: Date;
  @Column('timestamptz', { name: 'retired_at', nullable: true }) retiredAt!: Date | null;
}
