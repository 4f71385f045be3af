import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { takeKeyFromAddress } from './api/key-store.js';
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
addEventListener('hashchange', takeKeyFromAddress);

const root = document.getElementById('root');
void takeAnswerFromAddress().then((notice) => {
  if (root)
    createRoot(root).render(
      <StrictMode>
        <App firstNotice={notice} />
      </StrictMode>,
    );
});
