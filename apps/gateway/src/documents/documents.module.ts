import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { DocumentsController } from './documents.controller.js';

@Module({ imports: [UpstreamsModule], controllers: [DocumentsController] })
export class DocumentsModule {}
