import { Module } from '@nestjs/common';
import { AlertsModule } from '../alerts/alerts.module.js';
import { CheckpointsModule } from '../checkpoints/checkpoints.module.js';
import { WitnessWorker } from './witness.worker.js';

@Module({ imports: [AlertsModule, CheckpointsModule], providers: [WitnessWorker], exports: [WitnessWorker] })
export class WitnessesModule {}
