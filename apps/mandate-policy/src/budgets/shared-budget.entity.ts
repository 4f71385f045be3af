import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { BudgetDefinition } from '#spending';

@Entity('shared_budgets')
export class SharedBudgetEntity {
  @PrimaryColumn('text') name!: string;
  @Column('json') definition!: BudgetDefinition;
}
