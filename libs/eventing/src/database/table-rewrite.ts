import type { Sql } from './database.js';
import { countOf } from './queries.js';
import { OneWayMigration } from './one-way-migration.js';
import type { LongMigration, MigrationProgress } from './migrate.js';
import { hasRows, readValues } from './queries.js';

const ROWS_A_STEP = 20_000;

export interface Rewrite {
  readonly table: string;
  /** Its primary key, which is text and stays as it is. */
  readonly key: string;
  /** Creates the table `rewritten`, with its indexes. */
  readonly create: string;
  /** The columns that are copied as they are, with commas between them. */
  readonly kept: string;
  /** Each other column of `rewritten`, as an expression over those of the table. */
  readonly changed: Readonly<Record<string, string>>;
}

/** Copies a table into a new shape in steps, and then puts the copy in its place, with the same triggers and views. */
export abstract class TableRewrite extends OneWayMigration implements LongMigration {
  protected abstract readonly rewrite: Rewrite;
  private progress: MigrationProgress | undefined;

  async step(sql: Sql): Promise<MigrationProgress | undefined> {
    const { table, key, create, kept, changed } = this.rewrite;
    if (await hasRows(sql, `SELECT WHERE to_regclass('rewritten') IS NULL`)) await sql.query(create);
    const { done, total } = this.progress ?? {
      done: await countOf(sql, 'rewritten'),
      total: await countOf(sql, table),
    };
    const { length: copied } = await sql.query(
      `INSERT INTO rewritten (${kept}, ${Object.keys(changed).join()}) SELECT ${kept}, ${Object.values(changed).join()} FROM ${table}
       WHERE ${key} > (SELECT coalesce(max(${key}), '') FROM rewritten) ORDER BY ${key} LIMIT ${ROWS_A_STEP} RETURNING 1`,
    );
    return (this.progress = copied > 0 ? { what: table, done: done + copied, total } : undefined);
  }

  async up(sql: Sql): Promise<void> {
    const { table } = this.rewrite;
    const dependents = await readValues(
      sql,
      `SELECT pg_get_triggerdef(oid) AS statement FROM pg_trigger WHERE tgrelid = '${table}'::regclass AND NOT tgisinternal
       UNION SELECT format('CREATE OR REPLACE VIEW %s AS %s', ev_class::regclass, pg_get_viewdef(ev_class))
       FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
       WHERE classid = 'pg_rewrite'::regclass AND refobjid = '${table}'::regclass`,
    );
    await sql.query(`ALTER TABLE ${table} RENAME TO replaced; ALTER TABLE rewritten RENAME TO ${table}`);
    for (const statement of dependents) await sql.query(statement);
    await sql.query(`DROP TABLE replaced; ANALYZE ${table}`);
  }
}
