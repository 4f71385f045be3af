import { Module } from '@nestjs/common';
import { CheckpointsModule } from '../checkpoints/checkpoints.module.js';
import { WitnessesModule } from '../witnesses/witnesses.module.js';
import { ProofsController } from './proofs.controller.js';

@Module({
  imports: [CheckpointsModule, WitnessesModule],
  controllers: [ProofsController],
})
export class ProofsModule {}
