import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { freePort } from './scratch.js';

it('keeps its claim to a port while nothing listens there', async () => {
  const port = await freePort();
  const rival = createSocket('udp4');
  await expect(once(rival.bind(port, '127.0.0.1'), 'listening')).rejects.toMatchObject({
    code: 'EADDRINUSE',
  });
  rival.close();
});
