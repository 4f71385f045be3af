import { describeServicesUpgrade } from './services.fixture.js';

describeServicesUpgrade(1);
