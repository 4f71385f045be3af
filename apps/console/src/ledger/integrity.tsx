import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API, type Call } from '#api';
import type { LedgerVerification } from '#contracts';
import { counted } from '#words';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Banner, Quoted } from '../ui/marks.js';

/** Opening a page must not set off a pass over millions of records. */
export const LAST_VERIFICATION: Call<LedgerVerification> = API.ledger.verify({ query: { fresh: false } });

export function Integrity({
  of: { intact, faults, faultCount, verifiedAt, behind },
}: {
  of: LedgerVerification;
}): ReactNode {
  return intact ? (
    <Banner tone="good" title="Intact">
      The whole ledger was verified on {when(verifiedAt)}. Newer records are checked as they are signed.
      {Boolean(behind) && ` Not chained yet: ${counted(behind ?? 0, 'published event')}.`}
    </Banner>
  ) : (
    <Banner tone="bad" title={`Not intact: ${counted(faultCount, 'fault')}`}>
      <Quoted text={faults[0]?.message} />{' '}
      {faults[0]?.first !== undefined && (
        <Link to={linkTo('ledger', String(faults[0].first))}>See the record</Link>
      )}
    </Banner>
  );
}
