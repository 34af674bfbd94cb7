import { createSocket, type Socket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIPv6, SocketAddress } from 'node:net';
import { decode, encode, RECURSION_AVAILABLE, type Packet } from 'dns-packet';

const ANSWER_MS = 10_000;
const SERVER_FAILURE = 2;
const NO_SUCH_NAME = 3;

/** Put first in a command's resolv.conf, since some resolvers accept an answer only from the address that they asked. */
export const NEAR_SERVER = '127.77.0.53';

export const canonical = (address: string): string =>
  isIPv6(address) ? new SocketAddress({ address, family: 'ipv6' }).address : address;

function parsed(message: Buffer): Packet | undefined {
  try {
    return decode(message);
  } catch {
    return undefined;
  }
}

/** Passes one command's DNS questions on, and so learns which host each address stands for. */
export class Names {
  private readonly byAddress = new Map<string, string>();
  private readonly lookups = new Map<string, Promise<string[]>>();
  private readonly sockets = new Set<Socket>();

  constructor(private readonly mayAsk: (name: string) => boolean) {}

  /** Listens at a loopback address in a name server's place, and gives the port. */
  async standInFor(server: string, at: string): Promise<number> {
    const listener = this.open(at);
    listener.on('message', (question, client) => {
      const reply = (answer: Buffer) =>
        this.sockets.has(listener) && listener.send(answer, client.port, client.address);
      const packet = parsed(question);
      const name = packet?.questions?.[0]?.name;
      if (!packet || name === undefined) return;
      const fail = (code: number) =>
        reply(encode({ ...packet, type: 'response', flags: RECURSION_AVAILABLE | code }));
      if (!this.mayAsk(name)) return fail(NO_SUCH_NAME);
      const upstream = this.open(server).on('error', () => fail(SERVER_FAILURE));
      const timer = setTimeout(() => this.drop(upstream), ANSWER_MS).unref();
      upstream.once('message', (answer) => {
        for (const record of parsed(answer)?.answers ?? [])
          if (record.type === 'A' || record.type === 'AAAA')
            this.byAddress.set(canonical(record.data), name.toLowerCase());
        reply(answer);
        clearTimeout(timer);
        this.drop(upstream);
      });
      upstream.once('connect', () => upstream.send(question)).connect(53, server);
    });
    await once(listener.bind(0, at), 'listening');
    return listener.address().port;
  }

  /** The first of these hosts that has the address, or else the one that the command looked up. */
  async hostAt(address: string, candidates: readonly string[]): Promise<string | undefined> {
    const asked = this.byAddress.get(address);
    for (const host of candidates)
      if (host === asked || (this.mayAsk(host) && (await this.addressesOf(host)).includes(address)))
        return host;
    return asked;
  }

  close(): void {
    for (const socket of this.sockets) this.drop(socket);
  }

  private addressesOf(host: string): Promise<string[]> {
    const found =
      this.lookups.get(host) ??
      lookup(host, { all: true }).then(
        (answers) => answers.map(({ address }) => canonical(address)),
        () => [],
      );
    this.lookups.set(host, found);
    return found;
  }

  private open(address: string): Socket {
    const socket = createSocket(address.includes(':') ? 'udp6' : 'udp4').on('error', () => this.drop(socket));
    this.sockets.add(socket);
    return socket;
  }

  private drop(socket: Socket): void {
    if (this.sockets.delete(socket)) socket.close();
  }
}
