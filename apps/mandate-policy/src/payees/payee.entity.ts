import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { PayeeStatus } from '#contracts';
import type { PayeeState } from './payee-state.js';

/** `state` is the payee. The other columns are what lists search by. */
@Entity('payees')
export class PayeeEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('text') status!: PayeeStatus;
  @Column('text', { array: true }) groups!: string[];
  @Column('text', { name: 'approved_groups', array: true }) approvedGroups!: string[];
  @Column('text', { name: 'asking_agent', nullable: true }) askingAgent!: string | null;
  @Column('json') state!: PayeeState;
}
