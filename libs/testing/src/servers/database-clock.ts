/** Each database has a catalog of its own, so this changes no other. */
const replacing = (clock: string): string => `
  ALTER FUNCTION pg_catalog.${clock}() RENAME TO true_${clock};
  CREATE FUNCTION pg_catalog.${clock}() RETURNS timestamptz LANGUAGE sql ${clock === 'now' ? 'STABLE' : 'VOLATILE'}
    RETURN true_${clock}() + public.test_clock_ahead()`;

/** A function and no table, so that Postgres can inline it. */
export const settingClock = (aheadMs: number): string => `
  CREATE OR REPLACE FUNCTION public.test_clock_ahead() RETURNS interval LANGUAGE sql STABLE
    RETURN interval '${aheadMs} milliseconds'`;

/** Run it in a database before `settingClock`, and before the migrations if defaults are to follow too. */
export const SETTABLE_CLOCK: string = [settingClock(0), ...['now', 'clock_timestamp'].map(replacing)].join(
  ';',
);
