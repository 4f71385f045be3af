import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The columns that the list is ordered by. */
@Entity('expected_payments')
export class ExpectedPaymentEntity {
  @PrimaryColumn('text') id!: string;
  @Column('timestamptz', { name: 'stated_at' }) statedAt!: Date;
}
