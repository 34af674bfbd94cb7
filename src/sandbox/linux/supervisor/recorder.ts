import { execFileSync, spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import type { Connection } from '../../backend';
import type { SupervisorSettings } from '../protocol';
import { ThrowawayAuthority } from './certificates';

export const RESOLVER = '127.77.0.53';
const CATCH_ALL_PORT = 1;
const MAX_SENT_BYTES = 1024 * 1024;
const MAX_RECORDS = 200;
/** How long a client must be silent before it is taken to have said everything. */
const QUIET_MS = 60;
const SILENT_MS = 500;
const TLS_HANDSHAKE = 0x16;

/** Stands in for the whole network inside the fork's namespace, which has no way out. It notes what it is sent. */
export class Recorder {
  /** Each name looked up gets an address of its own, so that a connection shows which host was meant. */
  readonly hosts = new Map<string, string>();
  private records: Connection[] = [];
  private readonly open = new Set<Socket>();
  private readonly authority = new ThrowawayAuthority();

  async start({ tools, yard }: SupervisorSettings): Promise<void> {
    // Without a second address, the C library takes the machine for offline and never asks DNS.
    const setUp = 'link set lo up\naddr add 127.0.0.2/8 dev lo\nroute add local 0.0.0.0/0 dev lo\n';
    execFileSync(tools.ip, ['-batch', '-'], { input: setUp, stdio: 'pipe' });
    const rules = ['127.77.0.0/16', '!= 127.0.0.0/8'].map(
      (range) => `ip daddr ${range} tcp dport != { 80, 443 } redirect to :${CATCH_ALL_PORT};`,
    );
    if (tools.nft)
      spawnSync(tools.nft, ['-f', '-'], {
        input: `table ip fork { chain out { type nat hook output priority -100; ${rules.join(' ')} }; }`,
      });
    writeFileSync(join(yard, 'shared', 'ca.pem'), this.authority.pem);
    writeFileSync(join(yard, 'resolv.conf'), `nameserver ${RESOLVER}\noptions attempts:1 timeout:1\n`);

    const dns = createSocket('udp4').on('error', () => {});
    dns.on('message', (query, { port, address }) => dns.send(this.answer(query), port, address, () => {}));
    const servers = [80, 443, CATCH_ALL_PORT].map((port) =>
      createServer((socket) => this.accept(socket)).listen(port, '0.0.0.0'),
    );
    await Promise.all([dns.bind(53, RESOLVER), ...servers].map((server) => once(server, 'listening')));
  }

  /** What was caught since the last call. */
  async drain(): Promise<{ records: Connection[]; hosts: Map<string, string> }> {
    for (let turn = 0; turn < 3; turn++) await nextTurn();
    for (const socket of this.open) socket.destroy();
    const caught = { records: this.records, hosts: new Map(this.hosts) };
    this.records = [];
    this.hosts.clear();
    return caught;
  }

  private note(record: Connection): Connection {
    if (this.records.length < MAX_RECORDS) this.records.push(record);
    return record;
  }

  private answer(query: Buffer): Buffer {
    const labels: string[] = [];
    let at = 12;
    for (let length; (length = query[at] ?? 0) > 0; at += length + 1)
      labels.push(query.toString('latin1', at + 1, at + 1 + length));
    const host = labels.join('.');
    let address = [...this.hosts].find(([, name]) => name === host)?.[0];
    if (!address) {
      const number = Math.min(this.hosts.size + 256, 0xfffe);
      this.hosts.set((address = `127.77.${number >> 8}.${number & 0xff}`), host);
      this.note({ host, protocol: 'dns' });
    }
    const wantsIPv4 = query[at + 2] === 1;
    const header = Buffer.from([
      query[0] ?? 0,
      query[1] ?? 0,
      0x81,
      0x80,
      0,
      1,
      0,
      Number(wantsIPv4),
      0,
      0,
      0,
      0,
    ]);
    const record = Buffer.from([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...address.split('.').map(Number)]);
    return Buffer.concat([header, query.subarray(12, at + 5), ...(wantsIPv4 ? [record] : [])]);
  }

  private accept(socket: Socket): void {
    const address = socket.localAddress ?? '';
    const redirected = socket.localPort === CATCH_ALL_PORT;
    const record = this.note({
      host: redirected ? '' : (this.hosts.get(address) ?? address),
      port: redirected ? undefined : socket.localPort,
      protocol: 'tcp',
    });
    this.open.add(socket);
    socket
      .on('error', () => {})
      .on('close', () => this.open.delete(socket))
      .setTimeout(SILENT_MS, () => socket.destroy());
    socket.once('readable', () => {
      const first = socket.read(1) as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      if (first[0] !== TLS_HANDSHAKE) return listen(socket, record, 'http');
      const secureContext = this.authority.contextFor(record.host || address);
      const SNICallback = (name: string, done: (error: null, context: typeof secureContext) => void) =>
        done(null, this.authority.contextFor((record.host = name)));
      listen(
        new TLSSocket(socket, { isServer: true, secureContext, SNICallback }).on('error', () => {}),
        record,
        'https',
      );
    });
  }
}

/** Notes what a client says, and then turns it away with an answer that clients do not retry. */
function listen(socket: Socket, record: Connection, protocol: 'http' | 'https'): void {
  let quiet: NodeJS.Timeout | undefined;
  socket.on('data', (data: Buffer) => {
    const isFirst = record.sent === undefined;
    record.sent = ((record.sent ?? '') + data.toString('latin1')).slice(0, MAX_SENT_BYTES);
    const isHttp = /^[A-Z]+ \S+ HTTP\/1/.test(record.sent);
    if (isHttp) record.protocol = protocol;
    if (isHttp) record.host ||= /^host: *([^\s:]+)/im.exec(record.sent)?.[1] ?? '';
    if (isFirst && /^expect: *100-continue/im.test(record.sent))
      socket.write('HTTP/1.1 100 Continue\r\n\r\n');
    clearTimeout(quiet);
    quiet = setTimeout(
      () =>
        socket.end(isHttp ? 'HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n' : ''),
      QUIET_MS,
    );
  });
}
