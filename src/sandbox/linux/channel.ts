import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export type Field = string | number | Buffer;
export const FIFOS = ['up', 'down'];

const encodeField = (field: Field) =>
  (Buffer.isBuffer(field) ? field : Buffer.from(String(field)))
    .toString('latin1')
    .replace(/[^ -$&-~]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);

export const decodeLine = (line: string): string[] =>
  line.split('\t').map((field) =>
    field.includes('%')
      ? Buffer.from(
          field.replace(/%([0-9a-f]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))),
          'latin1',
        ).toString()
      : field,
  );

/**
 * The guard's end of one wrapper's FIFOs. A message is a line of tab-separated fields, with bytes escaped as in
 * a URL. The first field numbers a question, which its answer repeats; 0 expects none.
 */
export class Channel {
  /** Resolves once the wrapper has come and gone, or this end is closed. */
  readonly closed: Promise<void>;
  private readonly up: Socket;
  private readonly down: Socket;

  constructor(folder: string, serve: (verb: string, fields: string[], id: string) => Promise<Field[]>) {
    const open = (name: string, mode: number) => openSync(join(folder, name), mode | constants.O_NONBLOCK);
    this.up = new Socket({ fd: open('up', constants.O_RDONLY), writable: false });
    this.down = new Socket({ fd: open('down', constants.O_RDWR), readable: false });
    for (const end of [this.up, this.down]) end.on('error', () => this.close());
    this.closed = new Promise((resolve) => this.up.on('close', () => (this.down.destroy(), resolve())));
    createInterface({ input: this.up }).on('line', (line) => {
      const [id = '0', verb = '', ...fields] = decodeLine(line);
      serve(verb, fields, id).then(
        (answer) => id !== '0' && this.send(id, ...answer),
        // The wrapper ends its command when the guard hangs up.
        (error: unknown) => (console.error(error), this.close()),
      );
    });
  }

  /** The wrapper answers with `looked`. */
  askToLook(): void {
    this.send(0, 'look');
  }

  close(): void {
    this.up.destroy();
  }

  private send(...fields: Field[]): void {
    if (!this.down.destroyed) this.down.write(`${fields.map(encodeField).join('\t')}\n`);
  }
}
