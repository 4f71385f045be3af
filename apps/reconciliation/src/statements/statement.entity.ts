import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The columns that the list searches by. */
@Entity('statements')
export class StatementEntity {
  @PrimaryColumn('text') id!: string;
  @Column('timestamptz', { name: 'imported_at' }) importedAt!: Date;
}
