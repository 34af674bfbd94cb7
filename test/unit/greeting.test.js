const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');
const { PassThrough } = require('node:stream');
const tls = require('node:tls');
const { greetingFrom, understand } = require('../../src/sandbox/relay/greeting.ts');

/** The greeting of a real TLS client. It is read once its first bytes are there, so no timer decides. */
async function helloOf(options) {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = tls.connect({ host: '127.0.0.1', port: server.address().port, ...options });
  client.on('error', () => {});
  const [socket] = await once(server, 'connection');
  try {
    await once(socket, 'readable');
    return await greetingFrom(socket);
  } finally {
    for (const end of [client, socket]) end.destroy();
    server.close();
  }
}

function streamOf(...chunks) {
  const stream = new PassThrough({ objectMode: true });
  for (const chunk of chunks) stream.write(Buffer.from(chunk));
  return stream;
}

describe("a client's greeting", () => {
  for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
    it(`names the host that a ${maxVersion} client asks for`, async () => {
      const options = { servername: 'Registry.Example.test', maxVersion, ALPNProtocols: ['h2'] };
      const { protocol, host } = await helloOf(options);
      assert.deepEqual([protocol, host], ['tls', 'registry.example.test']);
    });
  }

  it('names no host for a TLS client that asks for none', async () => {
    const { protocol, host } = await helloOf({});
    assert.deepEqual([protocol, host], ['tls', undefined]);
  });

  it('is put together from pieces, and leaves what follows unread', async () => {
    const { bytes } = await helloOf({ servername: 'a.test' });
    const stream = streamOf(bytes.subarray(0, 3), bytes.subarray(3, 60), bytes.subarray(60), 'next');
    assert.deepEqual(await greetingFrom(stream), { bytes, protocol: 'tls', host: 'a.test' });
    assert.equal(String(stream.read()), 'next');
  });

  it('never names another host when a hello is cut short', async () => {
    const { bytes } = await helloOf({ servername: 'a.test.example' });
    const hosts = Array.from(bytes, (_, length) => understand(bytes.subarray(0, length)).host);
    assert.deepEqual([...new Set(hosts)], [undefined, 'a.test.example']);
  });

  it('holds a body that follows its headers', async () => {
    const parts = ['POST / HTTP/1.1\r\nHost: a.test\r\n\r\n', 'body'];
    assert.equal(String((await greetingFrom(streamOf(...parts))).bytes), parts.join(''));
  });

  it('is empty for a client that waits for the server to speak', async () =>
    assert.deepEqual(await greetingFrom(streamOf()), { bytes: Buffer.alloc(0), protocol: 'other' }));

  for (const [what, text, expected] of [
    ["a request's host", 'GET /a HTTP/1.1\r\nhOsT: A.test:8080\r\n\r\n', ['http', 'a.test', undefined]],
    [
      'no host where there is none',
      'GET / HTTP/1.0\r\nX-Host: a.test\r\n\r\n',
      ['http', undefined, undefined],
    ],
    [
      'where a proxy is to fetch from',
      'GET http://b.test/a HTTP/1.1\r\nHost: a.test\r\n\r\n',
      ['http', 'a.test', { host: 'b.test', port: 80 }],
    ],
    [
      'where a tunnel is to lead',
      'CONNECT B.test:443 HTTP/1.1\r\n\r\n',
      ['tls', undefined, { host: 'b.test', port: 443 }],
    ],
    ['nothing for another protocol', 'SSH-2.0-client\r\nHost: a.test\r\n', ['other', undefined, undefined]],
  ]) {
    it(`shows ${what}`, () => {
      const { protocol, host, onward } = understand(Buffer.from(text));
      assert.deepEqual([protocol, host, onward], expected);
    });
  }
});
