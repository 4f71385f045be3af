import type { CallToolResult, StandardSchemaWithJSON, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { LIMITS, parseWith, type Caller } from '#contracts';
import { valid } from '#service';
import { readArguments } from './arguments.js';
import { inputSchemaOf, outputSchemaOf } from './schemas.js';

export interface ToolCall {
  /** As the client sent them. */
  readonly sent: Record<string, unknown>;
  readonly caller: Caller;
  readonly traceparent: string | undefined;
}

export interface Tool<Result extends object = object> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: StandardSchemaWithJSON;
  readonly outputSchema: StandardSchemaWithJSON;
  readonly annotations: ToolAnnotations;
  readonly run: (call: ToolCall) => Promise<Result> | Result;
  /** Takes its place at `?tools=all`, with the answer that REST gives. */
  readonly whole?: Tool;
}

type About = Pick<Tool, 'name' | 'title' | 'description' | 'annotations'>;

export const Name = z.string().min(1).max(LIMITS.nameChars);

export const resultOf = (answer: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(answer) }],
  structuredContent: { ...answer },
});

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

export const PAYS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: true,
};

/** A tool that leaves the checking of its arguments to `run`. */
export function uncheckedTool<Result extends object>(
  about: About,
  input: z.ZodType,
  output: z.ZodType,
  run: (args: Record<string, unknown>, call: ToolCall) => Promise<Result> | Result,
): Tool<Result> {
  return {
    ...about,
    inputSchema: inputSchemaOf(input),
    outputSchema: outputSchemaOf(output),
    run: (call) => run(readArguments(input, call.sent), call),
  };
}

export function tool<Input extends z.ZodType, Result extends object>(
  about: About,
  input: Input,
  output: z.ZodType,
  run: (args: z.infer<Input>, caller: Caller) => Promise<Result> | Result,
): Tool<Result> {
  return uncheckedTool(about, input, output, (args, { caller }) =>
    run(valid(parseWith(input, args, 'arguments')), caller),
  );
}

/** The same tool, with an answer that fits a model's context. */
export function shortened<Whole extends object>(
  whole: Tool<Whole>,
  output: z.ZodType<object>,
  shorten = (result: Whole): object => output.parse(result),
): Tool {
  return {
    ...whole,
    outputSchema: outputSchemaOf(output),
    run: async (call) => shorten(await whole.run(call)),
    whole,
  };
}
