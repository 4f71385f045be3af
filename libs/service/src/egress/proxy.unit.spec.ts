import { proxyFor } from './proxy.js';

const PROXY = 'http://proxy.example.com:3128';

it.each([
  ['https://api.example.com', { HTTPS_PROXY: PROXY }, PROXY],
  ['http://certs.example.com', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://api.example.com', { http_proxy: 'proxy.example.com:3128' }, PROXY],
  ['http://certs.example.com', { HTTPS_PROXY: 'http://other.example.com', HTTP_PROXY: PROXY }, PROXY],
  ['https://api.example.com', {}, undefined],
  ['http://127.0.0.1:4100', { HTTPS_PROXY: PROXY }, undefined],
  ['http://[::1]:4100', { HTTPS_PROXY: PROXY }, undefined],
  ['https://[2001:db8::1]', { HTTPS_PROXY: PROXY }, PROXY],
  ['http://collector:4318', { HTTPS_PROXY: PROXY }, undefined],
  ['http://collector.tracing.svc:4318', { HTTPS_PROXY: PROXY, NO_PROXY: 'a.test, .svc' }, undefined],
  ['https://id.example.com', { HTTPS_PROXY: PROXY, NO_PROXY: 'Example.com:443' }, undefined],
  ['https://id.example.com:8443', { HTTPS_PROXY: PROXY, NO_PROXY: 'example.com:443' }, PROXY],
  ['https://notexample.com', { HTTPS_PROXY: PROXY, NO_PROXY: '*.example.com,example.com' }, PROXY],
  ['https://api.example.com', { HTTPS_PROXY: PROXY, no_proxy: '*' }, undefined],
])('reaches %s under %j through %s', (url, environment, proxy) => {
  expect(proxyFor(new URL(url), environment)).toBe(proxy);
});

it('names a malformed variable, and not its password', () => {
  expect(() => proxyFor(new URL('https://a.example.com'), { HTTPS_PROXY: 'ftp://me:secret@proxy' })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ URL$/,
  );
});
