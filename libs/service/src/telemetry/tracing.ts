import {
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Tracer,
} from '@opentelemetry/api';
import { egress } from '../egress/egress.js';

export interface Span {
  /** W3C trace context, for events and outgoing calls. Undefined when tracing is off. */
  readonly traceparent: string | undefined;
  end(attributes?: Attributes, failed?: boolean): void;
}

const TRACEPARENT = /^00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/;
const NO_SPAN: Span = { traceparent: undefined, end: () => undefined };

/** OpenTelemetry with explicit parents: work is batched, so no ambient context belongs to one payment. */
export class Tracing {
  private constructor(
    private readonly tracer?: Tracer,
    readonly close: () => Promise<void> = () => Promise.resolve(),
  ) {}

  static async open(service: string, otlpUrl: string | undefined): Promise<Tracing> {
    if (otlpUrl === undefined) return new Tracing();
    const { BasicTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-base');
    const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
    const { resourceFromAttributes } = await import('@opentelemetry/resources');
    const exporter = new OTLPTraceExporter({
      url: `${otlpUrl}/v1/traces`,
      httpAgentOptions: () => egress.nodeAgentFor(otlpUrl),
    });
    const provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ 'service.name': `outlay-${service}` }),
      spanProcessors: [new BatchSpanProcessor(exporter, { scheduledDelayMillis: 1_000 })],
    });
    return new Tracing(provider.getTracer('outlay'), () => provider.shutdown().catch(() => undefined));
  }

  span(name: string, parent: string | undefined): Span {
    if (!this.tracer) return NO_SPAN;
    const span = this.tracer.startSpan(name, {}, contextOf(parent));
    const { traceId, spanId, traceFlags } = span.spanContext();
    return {
      traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
      end: (attributes = {}, failed = false) => {
        if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
        span.setAttributes(attributes).end();
      },
    };
  }
}

function contextOf(traceparent: string | undefined): Context {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent ?? '') ?? [];
  if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: parseInt(flags, 16),
    isRemote: true,
  });
}
