import { Module } from '@nestjs/common';
import { StorageQuotaWorker } from './storage-quota.worker.js';

/** Its service's settings must extend `StorageSettings`. */
@Module({ providers: [StorageQuotaWorker], exports: [StorageQuotaWorker] })
export class StorageModule {}
