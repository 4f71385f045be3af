import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { PayeeState } from '../directory/payee-state.js';

/** `state` is the payee. Lists search by other columns, which they never read. */
@Entity('payees')
export class PayeeEntity {
  @PrimaryColumn('text') id!: string;
  @Column('json') state!: PayeeState;
}
