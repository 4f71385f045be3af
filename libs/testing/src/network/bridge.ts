import { connect, createServer, type NetConnectOpts, type Server } from 'node:net';

/** Joins each connection that it takes to a new one to `target`. */
export function bridgeTo(target: NetConnectOpts): Server {
  return createServer((near) => {
    const far = connect(target);
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
}
