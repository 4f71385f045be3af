import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { takeKeyFromAddress } from './api/key-store.js';
import { App } from './shell/app.js';
import '@fontsource-variable/inter';
import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/figures.css';
import './styles/story.css';

takeKeyFromAddress();
addEventListener('hashchange', takeKeyFromAddress);

const root = document.getElementById('root');
if (root)
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
