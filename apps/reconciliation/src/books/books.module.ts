import { Module } from '@nestjs/common';
import { JournalModule } from '../journal/journal.module.js';
import { AccountsService } from './accounts.service.js';
import { BooksController } from './books.controller.js';

/** The journal in the layouts that accounting programs import. */
@Module({ imports: [JournalModule], controllers: [BooksController], providers: [AccountsService] })
export class BooksModule {}
