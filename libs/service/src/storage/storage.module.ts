import { Module } from '@nestjs/common';
import { StorageQuotaWorker } from './storage-quota.worker.js';

/** Its service's settings must include `STORAGE_SETTINGS`. */
@Module({ providers: [StorageQuotaWorker], exports: [StorageQuotaWorker] })
export class StorageModule {}
