import { useEffect, type ReactNode } from 'react';
import { Route, Routes, useParams } from 'react-router';
import type { Caller } from '#contracts';
import { Screen } from '../ui/layout.js';
import { useAnnounce } from '../ui/receipt.js';
import { linkTo } from './address.js';
import { may, rolesOf } from './caller.js';
import { SECTIONS, type Section } from './sections.js';

export function Pages({ caller, home }: { caller: Caller; home: Section }): ReactNode {
  return (
    <Routes>
      <Route index element={<SectionPage section={home} />} />
      {SECTIONS.map((section) => (
        <Route
          key={section.name}
          path={`${section.name}/:id?`}
          element={
            may(caller, section.needs) ? (
              <SectionPage section={section} />
            ) : (
              <NotForRole caller={caller} section={section} home={home} />
            )
          }
        />
      ))}
      <Route
        path="*"
        element={<Screen title="No such page" about="Check the address, or choose a page from the menu." />}
      />
    </Routes>
  );
}

function SectionPage({ section: { page, detail } }: { section: Section }): ReactNode {
  const { id = '' } = useParams();
  const Page = id && detail ? detail : page;
  return <Page id={id} />;
}

function NotForRole({
  caller,
  section,
  home,
}: {
  caller: Caller;
  section: Section;
  home: Section;
}): ReactNode {
  const announce = useAnnounce();
  useEffect(() => {
    const title = `${section.title} is not open to the role ${rolesOf(caller).join(', ')}`;
    announce({ tone: 'quiet', title, detail: `This is ${home.title} instead.` }, linkTo(home.name));
  }, []);
  return null;
}
