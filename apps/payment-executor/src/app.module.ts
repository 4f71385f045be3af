import { Module } from '@nestjs/common';
import { InternalApiModule } from '#service';
import { DispatchModule } from './dispatch/dispatch.module.js';
import { ResolutionsModule } from './resolutions/resolutions.module.js';
import { StopsModule } from './stops/stops.module.js';

@Module({ imports: [InternalApiModule, DispatchModule, ResolutionsModule, StopsModule] })
export class AppModule {}
