import { Module } from '@nestjs/common';
import { AnchorService } from './anchor.service.js';

@Module({
  providers: [AnchorService],
  exports: [AnchorService],
})
export class AnchorModule {}
