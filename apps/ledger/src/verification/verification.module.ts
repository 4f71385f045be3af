import { Module } from '@nestjs/common';
import { AlertsModule } from '../alerts/alerts.module.js';
import { AnchorModule } from '../anchor/anchor.module.js';
import { CheckpointsModule } from '../checkpoints/checkpoints.module.js';
import { WitnessesModule } from '../witnesses/witnesses.module.js';
import { FullPass } from './full-pass.js';
import { IntegrityMonitor } from './integrity-monitor.js';
import { LastPassRepository } from './last-pass.repository.js';
import { VerificationController } from './verification.controller.js';

@Module({
  imports: [AlertsModule, AnchorModule, CheckpointsModule, WitnessesModule],
  controllers: [VerificationController],
  providers: [LastPassRepository, FullPass, IntegrityMonitor],
})
export class VerificationModule {}
