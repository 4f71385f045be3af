import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { HashRouter } from 'react-router';
import { takeKeyFromAddress } from './api/key-store.js';
import { queryClient } from './api/query-client.js';
import { App } from './shell/app.js';
import { takeAnswerFromAddress } from './shell/notice.js';
import '@fontsource-variable/inter';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/marks.css';
import './styles/panels.css';
import './styles/tables.css';
import './styles/forms.css';
import './styles/figures.css';
import './styles/story.css';
import './styles/ladder.css';
import './styles/print.css';

takeKeyFromAddress();
// This listener comes before the router's, which so never sees a key.
addEventListener('popstate', takeKeyFromAddress);

const root = document.getElementById('root');
void takeAnswerFromAddress().then((notice) => {
  if (root)
    createRoot(root).render(
      <StrictMode>
        <QueryClientProvider client={queryClient}>
          {/* Filter fields hold what the address holds, so it must change with the keystroke. */}
          <HashRouter useTransitions={false}>
            <App firstNotice={notice} />
          </HashRouter>
        </QueryClientProvider>
      </StrictMode>,
    );
});
