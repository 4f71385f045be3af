// Given to a service with `node --import saboteur.js?<guard>`. The package holds none of this, and has no switch for it.
import { register } from 'node:module';
import type { GuardName } from '../guards.js';

register('./replace.js', import.meta.url);

// Only now, so that the services' modules pass the hook.
const { REMOVALS } = await import('./removals.js');
for (const guard of new URL(import.meta.url).search.slice(1).split(',')) REMOVALS[guard as GuardName]();
