import type { StandardSchemaWithJSON, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { parseWith, type Caller } from '#contracts';
import { valid } from '#service';

export interface ToolCall {
  /** Not yet checked. */
  readonly args: Record<string, unknown>;
  /** Before they were read leniently. */
  readonly sent: Record<string, unknown>;
  readonly caller: Caller;
  readonly traceparent: string | undefined;
}

export type Published = StandardSchemaWithJSON & { readonly source: z.ZodType };

export interface Tool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: Published;
  readonly outputSchema: StandardSchemaWithJSON;
  readonly annotations: ToolAnnotations;
  readonly run: (call: ToolCall) => Promise<object> | object;
}

/**
 * Publishes a schema and leaves the checking to the code that REST runs, so that both give the same errors and put an
 * unreadable proposal on the record.
 */
export function published(schema: z.ZodType): Published {
  const json = z.toJSONSchema(schema, { io: 'input' });
  // Older clients compile schemas as draft 7, and refuse one that names another dialect.
  delete json.$schema;
  return {
    source: schema,
    '~standard': {
      version: 1,
      vendor: 'outlay',
      validate: (value) => ({ value }),
      jsonSchema: { input: () => json, output: () => json },
    },
  };
}

export const READS: ToolAnnotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** For a call that moves no money but adds to the ledger each time. */
export const RECORDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: false,
};

/** A tool whose arguments are checked here. */
export function tool<Input extends z.ZodType>(
  description: Pick<Tool, 'name' | 'title' | 'description' | 'annotations'>,
  input: Input,
  output: z.ZodType,
  run: (args: z.infer<Input>, caller: Caller) => Promise<object>,
): Tool {
  return {
    ...description,
    inputSchema: published(input),
    outputSchema: published(output),
    run: ({ args, caller }) => run(valid(parseWith(input, args, 'arguments')), caller),
  };
}
