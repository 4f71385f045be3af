import { Component, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Caller, Freeze } from '#contracts';
import { messageOf } from '../api/http.js';
import { SLOW_MS, useResource } from '../api/use-resource.js';
import { LOCAL_ZONE, sentenceCase, when } from '../text/format.js';
import { Form } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { Screen } from '../ui/layout.js';
import { Banner, Quoted } from '../ui/marks.js';
import { goTo, linkTo, useAddress } from './address.js';
import { may, rolesOf } from './caller.js';
import logo from './logo.svg';
import { SECTIONS, type Section } from './sections.js';

export function Frame({ caller, onSignOut }: { caller: Caller; onSignOut: () => void }): ReactNode {
  const address = useAddress();
  const allowed = SECTIONS.filter(({ needs }) => may(caller, needs));
  const section = address.section ? allowed.find(({ name }) => name === address.section) : allowed[0];
  const roles = rolesOf(caller).join(', ');
  const page = `${address.section}/${address.id}`;
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page]);
  return (
    <div className="frame">
      <button type="button" className="skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <header className="top">
        <a className="brand" href="#/">
          <img src={logo} alt="" width={24} height={24} />
          Outlay
        </a>
        <Search />
        <div className="who">
          <span>
            <Quoted text={caller.name} /> <span className="muted">· {sentenceCase(roles)}</span>
          </span>
          <button type="button" className="link" onClick={onSignOut}>
            Sign out
          </button>
        </div>
      </header>
      <Menu sections={allowed} current={typeof section?.menu === 'string' ? section.menu : section?.name} />
      <main ref={main} tabIndex={-1} className="stack">
        {may(caller, 'oversee') && <FrozenBanner />}
        <Contained key={page}>
          {section?.show(address) ?? (
            <Screen title="No such page" about={`There is nothing here for the role ${roles}.`} />
          )}
        </Contained>
      </main>
    </div>
  );
}

function Menu({ sections, current }: { sections: readonly Section[]; current?: string }): ReactNode {
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const link = nav.current?.querySelector<HTMLElement>('[aria-current]');
    nav.current?.scrollTo({ left: (link?.offsetLeft ?? 0) - innerWidth / 3 });
  }, [current]);
  return (
    <nav className="menu" aria-label="Sections" ref={nav}>
      {sections.map(
        ({ name, menu }) =>
          typeof menu !== 'string' && (
            <a key={name} href={linkTo(name)} aria-current={name === current ? 'page' : undefined}>
              <Icon name={menu.icon} />
              {menu.text}
            </a>
          ),
      )}
      <small>Times are in {LOCAL_ZONE}</small>
    </nav>
  );
}

function Search(): ReactNode {
  const [text, setText] = useState('');
  const find = (): void => {
    goTo(linkTo('trace', text.trim()));
    setText('');
  };
  return (
    <Form role="search" className="search" onSubmit={find}>
      <Icon name="search" />
      <input
        type="search"
        aria-label="Find by reference"
        placeholder="Find a payment, mandate or PayPal id"
        required
        pattern=".*\S.*"
        maxLength={200}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </Form>
  );
}

function FrozenBanner(): ReactNode {
  const { data } = useResource<Freeze>('/v1/freeze', SLOW_MS);
  return (
    data?.frozen && (
      <Banner tone="bad" title="All spending is frozen" role="status">
        By {data.by?.name}
        {data.since && ` on ${when(data.since)}`}. {data.reason && <Quoted text={data.reason} />}
      </Banner>
    )
  );
}

/** A page that cannot be drawn leaves the menu standing. */
class Contained extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    return failure === undefined ? (
      this.props.children
    ) : (
      <Banner tone="bad" title="This page could not be shown" role="alert">
        {failure}
      </Banner>
    );
  }
}
