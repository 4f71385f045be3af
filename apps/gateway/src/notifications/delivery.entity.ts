import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Delivery } from '#contracts';
import type { Notice } from './notice.js';

@Entity('deliveries')
export class DeliveryEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text', { name: 'receiver_id' }) receiverId!: string;
  @Column('json') notice!: Notice;
  @Column('text') status!: Delivery['status'];
  @Column('integer') attempts!: number;
  @Column('text', { name: 'last_failure', nullable: true }) lastFailure!: string | null;
  @Column('timestamptz', { name: 'occurred_at' }) occurredAt!: Date;
  @Column('timestamptz', { name: 'next_attempt_at', nullable: true }) nextAttemptAt!: Date | null;
}
