import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { DocumentReader } from './document-reader.js';
import { DocumentsController } from './documents.controller.js';
import { DocumentsService } from './documents.service.js';

@Module({
  imports: [StorageModule],
  controllers: [DocumentsController],
  providers: [DocumentReader, DocumentsService],
})
export class DocumentsModule {}
