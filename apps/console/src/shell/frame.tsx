import { Component, useEffect, useRef, useState, type ReactNode } from 'react';
import { Link, NavigationType, useLocation, useNavigate, useNavigationType } from 'react-router';
import { API } from '#api';
import type { Caller } from '#contracts';
import { sentenceCase } from '#words';
import { messageOf } from '../api/errors.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { LOCAL_ZONE, when } from '../text/format.js';
import { DialogHost } from '../ui/dialog.js';
import { Form } from '../ui/fields.js';
import { Icon } from '../ui/icon.js';
import { Banner, Quoted } from '../ui/marks.js';
import { ReceiptHost } from '../ui/receipt.js';
import { linkTo } from './address.js';
import { may, rolesOf } from './caller.js';
import { keepFocusIn } from './focus.js';
import logo from './logo.svg';
import { Pages } from './pages.js';
import { SECTIONS, type Section } from './sections.js';

export function Frame({ caller, onSignOut }: { caller: Caller; onSignOut: () => void }): ReactNode {
  const { pathname } = useLocation();
  const isBack = useNavigationType() === NavigationType.Pop;
  const allowed = SECTIONS.filter(({ needs }) => may(caller, needs));
  const [home] = allowed;
  const section = pathname === '/' ? home : allowed.find(({ name }) => name === pathname.split('/')[1]);
  const roles = rolesOf(caller).join(', ');
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    if (!isBack) scrollTo(0, 0);
  }, [pathname]);
  useEffect(() => (main.current ? keepFocusIn(main.current) : undefined), []);
  return (
    <div className="frame">
      <button type="button" className="skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <header className="top">
        <Link className="brand" to="/">
          <img src={logo} alt="" width={24} height={24} />
          Outlay
        </Link>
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
      <Menu sections={allowed} current={section?.under ?? section?.name} />
      <main ref={main} tabIndex={-1} className="stack">
        {may(caller, 'oversee') && <FrozenBanner />}
        <ReceiptHost>
          <DialogHost>
            <Contained key={pathname}>{home && <Pages caller={caller} home={home} />}</Contained>
          </DialogHost>
        </ReceiptHost>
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
        ({ name, title, under }) =>
          under === undefined && (
            <Link key={name} to={linkTo(name)} aria-current={name === current ? 'page' : undefined}>
              <Icon name={name} />
              {title}
            </Link>
          ),
      )}
      <small>Times are in {LOCAL_ZONE}</small>
    </nav>
  );
}

function Search(): ReactNode {
  const [text, setText] = useState('');
  const navigate = useNavigate();
  const find = (): void => {
    void navigate(linkTo('trace', text.trim()));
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
  const { data } = useResource(API.freeze.read(), LIVE_MS);
  return (
    data?.frozen && (
      <Banner tone="bad" title="All spending is frozen" role="status">
        By <Quoted text={data.by?.name} />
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
