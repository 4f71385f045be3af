import { describeEmbeddedUpgrade } from './embedded.fixture.js';

describeEmbeddedUpgrade(2);
