import { Module } from '@nestjs/common';
import { SpendController } from './spend.controller.js';
import { SpendService } from './spend.service.js';

/** What was spent, refused and held, added up by whatever finance asks for. */
@Module({ controllers: [SpendController], providers: [SpendService] })
export class SpendModule {}
