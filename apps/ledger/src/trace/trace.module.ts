import { Module } from '@nestjs/common';

import { WitnessesModule } from '../witnesses/witnesses.module.js';
import { TraceController } from './trace.controller.js';
import { TraceService } from './trace.service.js';

@Module({
  imports: [WitnessesModule],
  controllers: [TraceController],
  providers: [TraceService],
})
export class TraceModule {}
