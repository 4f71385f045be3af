export { API, pathOf, withParameters, withQuery, type Call, type Query, type QueryFor } from './calls.js';
export { CallError, exchange, itemsOf, send, type Destination } from './send.js';
