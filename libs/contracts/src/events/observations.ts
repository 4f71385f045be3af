export const OBSERVATION_EVENTS = {};
