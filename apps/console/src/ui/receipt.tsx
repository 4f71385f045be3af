import { createContext, useCallback, useContext, useEffect, useRef, useState, type ReactNode } from 'react';
import { useLocation, useNavigate } from 'react-router';
import type { Tone } from '#words';
import { Banner } from './marks.js';

/** What became of a person's action. */
export interface Receipt {
  readonly title: string;
  readonly tone?: Tone;
  readonly detail?: ReactNode;
}

/** With `page`, it goes there in place of this page, and shows the receipt there. */
type Announce = (receipt: Receipt, page?: string) => void;

const AnnounceContext = createContext<Announce>(() => undefined);

export const useAnnounce = (): Announce => useContext(AnnounceContext);

/** It stands above the page, so that it outlives the row or the form that it is about. */
export function ReceiptHost({ children }: { children: ReactNode }): ReactNode {
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const [shown, setShown] = useState<Receipt & { page: string }>();
  const current = useRef(pathname);
  useEffect(() => {
    current.current = pathname;
    return () => setShown((before) => (before?.page === pathname ? undefined : before));
  }, [pathname]);
  const announce = useCallback<Announce>(
    (receipt, page) => {
      setShown({ ...receipt, page: page ?? current.current });
      if (page) void navigate(page, { replace: true });
    },
    [navigate],
  );
  return (
    <AnnounceContext value={announce}>
      <div className="receipts" role="status">
        {shown?.page === pathname && (
          <div className="receipt" tabIndex={-1}>
            <Banner tone={shown.tone ?? 'good'} title={shown.title}>
              {shown.detail}
            </Banner>
            <button type="button" className="link" onClick={() => setShown(undefined)}>
              Dismiss
            </button>
          </div>
        )}
      </div>
      {children}
    </AnnounceContext>
  );
}
