// Given to a process with `node --import skewed-clock.js?<milliseconds>`.
import { shiftDate } from '../shifted-date.js';

const skewMs = Number(new URL(import.meta.url).search.slice(1));
shiftDate(() => skewMs);
