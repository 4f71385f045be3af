import { startStack } from './servers/stack.js';

const stack = await startStack();
const { postgres, kafka } = stack;
if (typeof postgres === 'string' || typeof kafka === 'string') {
  if (typeof postgres === 'string') console.error(`No Postgres: ${postgres}`);
  if (typeof kafka === 'string') console.error(`No Kafka: ${kafka}`);
  await stack.stop();
  process.exit(1);
}

console.log(`# Postgres is from ${postgres.origin}, Kafka from ${kafka.origin}. Ctrl-C stops what was started and drops its data.
export OUTLAY_DATABASE_URL=${postgres.address}
export OUTLAY_KAFKA_BROKERS=${kafka.address}
export OUTLAY_TEST_DATABASE_URL=${postgres.address}
export OUTLAY_TEST_KAFKA_BROKERS=${kafka.address}`);

setInterval(() => undefined, 60_000);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => void stack.stop().then(() => process.exit(0)));
