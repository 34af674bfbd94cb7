import type { Socket } from 'node:net';

/** A client of a protocol in which the server speaks first stays silent. */
const SILENT_MS = 150;
/** A body can follow its headers in a packet of its own. */
const QUIET_MS = 20;
const MAX_BYTES = 256 * 1024;
const TLS_HANDSHAKE = 0x16;

/** What a client's first bytes show. */
export interface Greeting {
  bytes: Buffer;
  protocol: 'tls' | 'http' | 'other';
  /** The host that it asks for. */
  host?: string;
  /** Where it asks a proxy to take it. */
  onward?: { host: string; port: number };
}

function isWhole(bytes: Buffer): boolean {
  if (bytes[0] === TLS_HANDSHAKE) return bytes.length >= 5 && bytes.length >= 5 + bytes.readUInt16BE(3);
  return bytes.length >= MAX_BYTES || /^(GET|HEAD|CONNECT) [^]*\r\n\r\n|^SSH-/.test(bytes.toString('latin1'));
}

/** Takes a client's first bytes, and leaves the socket paused. */
export function greetingFrom(client: Socket, clientSpeaksFirst: boolean): Promise<Greeting> {
  return new Promise((resolve) => {
    let bytes = Buffer.alloc(0);
    const done = () => {
      clearTimeout(timer);
      client.off('data', collect).pause();
      resolve({ bytes, ...understand(bytes) });
    };
    let timer = clientSpeaksFirst ? undefined : setTimeout(done, SILENT_MS);
    const collect = (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      clearTimeout(timer);
      if (isWhole(bytes)) done();
      else timer = setTimeout(done, QUIET_MS);
    };
    // A client may open a connection in advance, and never use it.
    client.on('data', collect).once('end', () => bytes.length === 0 && clientSpeaksFirst && client.destroy());
  });
}

export function understand(bytes: Buffer): Omit<Greeting, 'bytes'> {
  if (bytes[0] === TLS_HANDSHAKE) return { protocol: 'tls', host: serverNameIn(bytes) };
  const text = bytes.toString('latin1', 0, 16_384);
  const [, method, target = ''] = /^([A-Z]+) (\S+) HTTP\/1\.\d\r\n/.exec(text) ?? [];
  if (!method) return { protocol: 'other' };
  const isTunnel = method === 'CONNECT';
  const url = target.startsWith('/') ? null : URL.parse(isTunnel ? `tcp://${target}` : target);
  return {
    protocol: isTunnel ? 'tls' : 'http',
    host: /^host: *([\w.-]+)/im.exec(text)?.[1]?.toLowerCase(),
    onward: url ? { host: url.hostname.toLowerCase(), port: Number(url.port || 80) } : undefined,
  };
}

/** The server_name extension of a ClientHello (RFC 8446, 4.1.2; RFC 6066, 3). */
function serverNameIn(hello: Buffer): string | undefined {
  try {
    let at = 43;
    at += 1 + hello.readUInt8(at);
    at += 2 + hello.readUInt16BE(at);
    at += 1 + hello.readUInt8(at) + 2;
    while (hello.readUInt16BE(at) !== 0) at += 4 + hello.readUInt16BE(at + 2);
    const end = at + 9 + hello.readUInt16BE(at + 7);
    return end > hello.length ? undefined : hello.toString('latin1', at + 9, end).toLowerCase();
  } catch {
    return undefined;
  }
}
