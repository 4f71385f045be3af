import { buffer } from 'node:stream/consumers';
import type { FastifyReply } from 'fastify';
import type { ReconciliationReport } from '#contracts';
import { attachment } from '#service';
import { FILE_FORMATS } from '#sheets';
import { spanOf } from '../spans.js';
import { sheetsOf } from './sheets.js';

/** The file is made whole first, so that a slow reader does not keep the report in memory. */
export async function sendReportFile(
  reply: FastifyReply,
  report: ReconciliationReport,
  format: 'csv' | 'xlsx',
): Promise<void> {
  const { type, write } = FILE_FORMATS[format];
  const bytes = await buffer(write(sheetsOf(report)));
  const period = { ...spanOf(report), timeZone: report.timeZone };
  reply
    .type(type)
    .header('content-disposition', attachment('reconciliation', period, format))
    .send(bytes);
}
