import { DATA_FORMAT } from '#contracts';

/** SQL that fails on a database that may be a restored backup, or that a newer release has migrated. */
export const ASSERT_FIT = `assert_fit(${DATA_FORMAT})`;
