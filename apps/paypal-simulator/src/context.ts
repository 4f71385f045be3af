import type { Tokens } from './api/tokens.js';
import type { Books } from './books/books.js';
import type { Faults } from './faults.js';
import type { Webhooks } from './webhooks/webhooks.js';

/** What the routes share. */
export interface Context {
  readonly books: Books;
  readonly faults: Faults;
  readonly tokens: Tokens;
  readonly webhooks: Webhooks;
  readonly publicUrl: () => string;
}
