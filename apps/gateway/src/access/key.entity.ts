import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Role } from '#contracts';

/** Without the hash, which no listing needs. */
@Entity('keys')
export class KeyEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('text') role!: Role;
  @Column('text', { array: true, nullable: true }) roles!: Role[] | null;
  @Column('text', { array: true, nullable: true }) groups!: string[] | null;
  @Column('text', { name: 'task_id', nullable: true }) taskId!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('timestamptz', { name: 'expires_at', nullable: true }) expiresAt!: Date | null;
  @Column('timestamptz', { name: 'revoked_at', nullable: true }) revokedAt!: Date | null;
}
