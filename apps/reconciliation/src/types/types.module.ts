import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { TypesController } from './types.controller.js';

@Module({ imports: [MatchingModule], controllers: [TypesController] })
export class TypesModule {}
