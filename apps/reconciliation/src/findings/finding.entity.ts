import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Finding } from '#contracts';

/** The columns that the list searches by. */
@Entity('findings')
export class FindingEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') kind!: Finding['kind'];
  @Column('text') status!: Finding['status'];
  @Column('timestamptz', { name: 'opened_at' }) openedAt!: Date;
}
