import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';

/** Aborts when the service begins to stop, so that long waits can end early. */
@Injectable()
export class Shutdown extends AbortController implements BeforeApplicationShutdown {
  beforeApplicationShutdown(): void {
    this.abort();
  }
}
