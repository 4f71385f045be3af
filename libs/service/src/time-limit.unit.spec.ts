import { once } from 'node:events';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Egress } from './egress/egress.js';
import { timeLimit } from './time-limit.js';

const egress = new Egress();
const server = createServer(({ url }, response) => url === '/body' && response.write('half'));
let collecting;

beforeAll(async () => {
  setFlagsFromString('--expose-gc');
  collecting = setInterval(runInNewContext('gc'), 50);
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(async () => {
  clearInterval(collecting);
  await egress.close();
  server.close();
});

const read = async (path, signal) =>
  (await egress.fetch(`http://127.0.0.1:${server.address().port}${path}`, { signal })).text();

it.each(['/headers', '/body'])('ends a call that hangs at its %s, while garbage is collected', (path) =>
  expect(read(path, timeLimit(500, new AbortController().signal))).rejects.toThrow(
    /No answer came in 500 ms/,
  ),
);

it('ends a call when the service stops', async () => {
  const stopping = new AbortController();
  const reading = read('/headers', timeLimit(60_000, stopping.signal));
  stopping.abort(new Error('Stopping'));
  await expect(reading).rejects.toThrow('Stopping');
});
