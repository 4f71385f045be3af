import react from '@vitejs/plugin-react';
import { parse } from 'yaml';

/** The mandate templates are read here, so that the browser needs no YAML parser. */
const yaml = {
  name: 'yaml',
  transform: (text, id) =>
    id.endsWith('.yaml') ? `export default ${JSON.stringify(parse(text))};` : undefined,
};

export default {
  base: './',
  plugins: [react(), yaml],
  // The content security policy allows no data: URLs.
  build: {
    assetsInlineLimit: 0,
    modulePreload: false,
    // A new release of the pages then leaves the libraries in the browser's cache.
    rolldownOptions: {
      output: {
        codeSplitting: { groups: [{ name: 'libraries', test: /node_modules/, tags: ['$initial'] }] },
      },
    },
  },
  server: { proxy: { '/v1': process.env.OUTLAY_URL } },
};
