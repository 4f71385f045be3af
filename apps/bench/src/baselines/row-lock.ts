import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import {
  Body,
  Controller,
  ForbiddenException,
  Get,
  Headers,
  Module,
  Post,
  ValidationPipe,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { IsArray, IsString, Matches } from 'class-validator';
import { Column, DataSource, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import { toCents } from '#money';

// The usual way to build this: one transaction per request. It checks no key, signs nothing and publishes nothing.

@Entity()
class Mandate {
  @PrimaryColumn('text') id!: string;
  @Column('bigint') total!: string;
  @Column('bigint') used!: string;
}

@Entity()
class Decision {
  @PrimaryColumn('uuid') id!: string;
  @Column('text', { unique: true }) idempotencyKey!: string;
  @Column('jsonb') proposal!: object;
}

@Entity()
class Outgoing {
  @PrimaryGeneratedColumn() seq!: number;
  @Column('uuid') decisionId!: string;
}

class ProposalDto {
  @IsString() mandateId!: string;
  @Matches(/^\d+(\.\d{1,2})?$/) amount!: string;
  @IsString() currency!: string;
  @IsString() payee!: string;
  @IsString() audience!: string;
  @IsString() intent!: string;
  @IsString() reasoning!: string;
  @IsArray() evidence!: object[];
}

const [url, port = ''] = process.argv.slice(2);
const database = await new DataSource({
  type: 'postgres',
  url,
  entities: [Mandate, Decision, Outgoing],
  synchronize: true,
}).initialize();
await database.manager.save(Mandate, { id: 'm', total: String(10n ** 15n), used: '0' });

@Controller()
class PaymentsController {
  @Get('readyz')
  ready(): void {}

  @Post('v1/payments')
  pay(@Body() proposal: ProposalDto, @Headers('idempotency-key') idempotencyKey: string): Promise<object> {
    return database.transaction(async (manager) => {
      const mandate = await manager.findOneOrFail(Mandate, {
        where: { id: proposal.mandateId },
        lock: { mode: 'pessimistic_write' },
      });
      const used = BigInt(mandate.used) + toCents(proposal.amount);
      if (used > BigInt(mandate.total)) throw new ForbiddenException();
      const id = randomUUID();
      await manager.update(Mandate, mandate.id, { used: String(used) });
      await manager.insert(Decision, { id, idempotencyKey, proposal });
      await manager.insert(Outgoing, { decisionId: id });
      return { id, verdict: 'ALLOW' };
    });
  }
}

@Module({ controllers: [PaymentsController] })
class RowLockModule {}

const app = await NestFactory.create(RowLockModule, new FastifyAdapter(), { logger: false });
await app.useGlobalPipes(new ValidationPipe()).listen(port, '127.0.0.1');
