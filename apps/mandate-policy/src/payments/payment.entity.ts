import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { PaymentStatus, Rule, Verdict } from '#contracts';

/** The columns that lists search by. The rest of a payment is in its decision's event. */
@Entity('payments')
export class PaymentEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') stream!: string;
  @Column('text', { name: 'budget_ids', array: true }) budgetIds!: string[];
  @Column('text', { name: 'mandate_id' }) mandateId!: string;
  @Column('text') agent!: string;
  @Column('text', { nullable: true }) task!: string | null;
  @Column('text', { name: 'key_id' }) keyId!: string;
  @Column('text') verdict!: Verdict;
  @Column('text', { nullable: true }) rule!: Rule | null;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('text') status!: PaymentStatus;
  @Column('text', { nullable: true }) payee!: string | null;
  @Column('text', { nullable: true }) audience!: string | null;
  @Column('text', { name: 'capture_id', nullable: true }) captureId!: string | null;
  @Column('text', { nullable: true }) invoice!: string | null;
  @Column('text', { name: 'run_id', nullable: true }) runId!: string | null;
  @Column('numeric') amount!: string;
}
