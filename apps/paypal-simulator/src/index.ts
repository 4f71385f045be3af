export { simulatorOptionsFromEnv, type SimulatorClient, type SimulatorOptions } from './options.js';
export { startSimulator, type RunningSimulator } from './server.js';
export { SIMULATED_ACCOUNT } from './books/records.js';
