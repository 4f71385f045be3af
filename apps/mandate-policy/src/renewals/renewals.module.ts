import { Module } from '@nestjs/common';
import { MandatesModule } from '../mandates/mandates.module.js';
import { StopsModule } from '../stops/stops.module.js';
import { RenewalWorker } from './renewal.worker.js';

@Module({ imports: [MandatesModule, StopsModule], providers: [RenewalWorker] })
export class RenewalsModule {}
