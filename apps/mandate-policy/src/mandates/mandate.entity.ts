import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The columns that lists search by. The terms come from `MandateRepository`, which caches them. */
@Entity('mandates')
export class MandateEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text', { name: 'root_id' }) rootId!: string;
  /** The ids from its root mandate down to itself. */
  @Column('text', { array: true }) chain!: string[];
  @Column('text') agent!: string;
  @Column('text', { nullable: true }) task!: string | null;
  @Column('text', { nullable: true }) name!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
