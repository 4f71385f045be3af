import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ConsistencyProof, LedgerVerification } from '#contracts';
import { ChoiceField, WholeNumberField } from '../http/fields.js';
import { READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

const MAX_SIZE = 999_999_999_999;

class VerifyQueryDto {
  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'False answers with the last finished pass, and starts none.',
  })
  fresh?: string;
}

class ConsistencyQueryDto {
  @WholeNumberField(1, MAX_SIZE, { description: 'The size of the older checkpoint.' })
  from!: string;

  @WholeNumberField(1, MAX_SIZE, { optional: true, description: "The newest checkpoint's size by default." })
  to?: string;
}

const READ = { method: 'GET', roles: READERS } as const;
const TEXT = { 200: { 'text/plain': null } };

@Controller()
export class LedgerController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    ...READ,
    path: '/v1/ledger/verify',
    summary: 'Verify the whole ledger',
    description: 'If a fresh pass takes over 20 seconds, the answer is that of the last finished one.',
    replies: { 200: LedgerVerification },
  })
  verify(
    @Query() _query: VerifyQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('ledger', request, reply);
  }

  @Route({
    ...READ,
    path: '/v1/ledger/checkpoint',
    summary: 'The newest checkpoint, a C2SP signed note',
    replies: TEXT,
  })
  checkpoint(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('ledger', request, reply);
  }

  @Route({
    ...READ,
    path: '/v1/ledger/export',
    summary: 'Export the ledger',
    description: 'A record a line, then a signed checkpoint. `outlay verify` checks it offline.',
    replies: { 200: { 'application/jsonl': null } },
  })
  export(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('ledger', request, reply);
  }

  @Route({
    ...READ,
    path: '/v1/ledger/proof/:index',
    summary: 'Prove one record, as a C2SP .tlog-proof',
    replies: TEXT,
  })
  proof(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('ledger', request, reply);
  }

  @Route({
    ...READ,
    path: '/v1/ledger/consistency',
    summary: 'Prove that the ledger has only grown between two sizes',
    replies: { 200: ConsistencyProof },
  })
  consistency(
    @Query() _query: ConsistencyQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('ledger', request, reply);
  }
}
