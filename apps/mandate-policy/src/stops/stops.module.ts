import { Module } from '@nestjs/common';
import { StopsController } from './stops.controller.js';

/** What the executor is told about approved payments: which are stopped, released or renewed. */
@Module({ controllers: [StopsController] })
export class StopsModule {}
