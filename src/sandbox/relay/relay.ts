import { once } from 'node:events';
import { createServer as createHttpServer, request, type IncomingMessage } from 'node:http';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { greetingFrom, type Greeting } from './greeting';

const DRAIN_MS = 3000;

export type Passage =
  | { how: 'refused'; message: string }
  /** `host` is what the relay dials. */
  | { how: 'open'; host: string }
  /** Plain HTTP, where `check` gives the reason to refuse a request. */
  | { how: 'checked'; host: string; check: (request: IncomingMessage) => Promise<string | undefined> };

export interface Destination {
  port: number;
  /** As in HTTP and TLS, so that silence decides nothing. */
  clientSpeaksFirst: boolean;
  decide: (greeting: Greeting) => Promise<Passage>;
}

const forbidden = (message: string) =>
  `HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n${message}\n`;

/** Where one command's connections end. Nothing is passed on until a connection has been decided. */
export class Relay {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();
  /** The connections that are undecided, or have bytes still to pass on. */
  private readonly passing = new Set<Promise<unknown>>();

  /** Listens at a loopback address for the connections to one destination, and gives the port. */
  async standInFor(destination: Destination, at: string): Promise<number> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      this.keep(client);
      const passing: Promise<unknown> = Promise.race([
        this.pass(client, destination).catch((error: unknown) => (console.error(error), client.destroy())),
        // A client that never speaks is never decided.
        new Promise((resolve) => client.once('close', () => client.bytesRead === 0 && resolve(undefined))),
      ]).finally(() => this.passing.delete(passing));
      this.passing.add(passing);
    });
    this.servers.push(server);
    await once(server.listen(0, at), 'listening');
    return (server.address() as AddressInfo).port;
  }

  /** A command may send something and exit at once, as it can when the kernel holds its bytes. */
  async drain(): Promise<void> {
    await nextTurn();
    if (this.passing.size > 0)
      await Promise.race([Promise.all(this.passing), sleep(DRAIN_MS, undefined, { ref: false })]);
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private keep(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }

  private async pass(client: Socket, { port, clientSpeaksFirst, decide }: Destination): Promise<void> {
    const greeting = await greetingFrom(client, clientSpeaksFirst);
    const passage = await decide(greeting);
    if (client.destroyed) return;
    if (passage.how === 'refused') {
      // Clients do not retry this answer, and show it.
      if (greeting.protocol === 'http' || greeting.onward) client.resume().end(forbidden(passage.message));
      else client.resetAndDestroy();
      return;
    }
    const dial = () =>
      this.keep(
        connect({ host: passage.host, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true }),
      );
    if (passage.how === 'checked') return passChecked(client, greeting.bytes, dial, passage.check);
    const server = dial();
    server.write(greeting.bytes);
    server.on('error', () => client.resetAndDestroy());
    client.on('close', () => server.destroySoon());
    client.pipe(server).pipe(client);
    await new Promise((resolve) => server.once('finish', resolve).once('close', resolve));
  }
}

function passChecked(
  client: Socket,
  first: Buffer,
  dial: () => Socket,
  check: (request: IncomingMessage) => Promise<string | undefined>,
): void {
  const server = createHttpServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    const forward = (refusal: string | undefined) => {
      if (refusal) return void outgoing.writeHead(403, { connection: 'close' }).end(`${refusal}\n`);
      const { method, url: path, headers } = incoming;
      const onward = request({
        method,
        path,
        headers: { ...headers, connection: 'close' },
        createConnection: dial,
      });
      onward.on('error', () => client.destroy());
      onward.on('response', (answer) => {
        delete answer.headers.connection;
        answer.on('error', () => client.destroy());
        answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.statusMessage, answer.headers));
      });
      incoming.pipe(onward);
    };
    check(incoming).then(forward, () => client.destroy());
  });
  client.unshift(first);
  server.emit('connection', client);
  client.resume();
}
