import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Mandate } from '#contracts';
import { usePages } from '../api/use-pages.js';
import { useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { Differences } from '../terms/differences.js';
import { termsIn } from '../terms/draft.js';
import { exactly } from '../text/format.js';
import { Panel } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Badge } from '../ui/marks.js';
import { labelOf } from './mandates.js';

export function Versions({ of: { id, rootId } }: { of: Mandate }): ReactNode {
  const pages = usePages(API.mandates.list({ query: { rootId, kind: 'root', limit: 5 } }));
  return (
    <Panel title="Versions" about="Each amendment replaced the one below it.">
      <Paged from={pages} empty={null}>
        {(versions) =>
          versions.map((version) => (
            <Version key={version.id} version={version} isShown={version.id === id} />
          ))
        }
      </Paged>
    </Panel>
  );
}

function Version({ version, isShown }: { version: Mandate; isShown: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(isShown);
  const isFirst = version.id === version.rootId;
  const issued = exactly(version.createdAt);
  return (
    <div className="stack close">
      <div className="actions">
        {isShown ? (
          <strong>{issued} (this page)</strong>
        ) : (
          <Link to={linkTo('mandates', version.id)}>{issued}</Link>
        )}
        <Badge {...labelOf(version)} />
        {isFirst ? (
          <span className="muted">The first version</span>
        ) : (
          <button type="button" className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Hide' : 'Show'} what changed
          </button>
        )}
      </div>
      {isOpen && !isFirst && <Changes to={version} />}
    </div>
  );
}

function Changes({ to: version }: { to: Mandate }): ReactNode {
  // Signed terms may name what they supersede by its name, so the earlier version is found by time.
  const upToIt = useResource(
    API.mandates.list({ query: { rootId: version.rootId, kind: 'root', to: version.createdAt, limit: 3 } }),
    'never',
  );
  return (
    <Loaded from={upToIt}>
      {({ items }) => {
        const before = items.find(({ supersededBy }) => supersededBy === version.id);
        return before ? (
          <Differences before={termsIn(before)} after={termsIn(version)} />
        ) : (
          <p className="muted">The version before it could not be found.</p>
        );
      }}
    </Loaded>
  );
}
