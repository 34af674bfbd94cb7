import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { onDisk, pathOf } from '../../platform/files';

export type Field = string | number | Buffer;
export const FIFOS = ['up', 'down'];

/** One item of a wrapper's set-up. */
export type Entry = [name: string, ...values: Field[]];

/** As a wrapper reads them: each a name, a count and its values. */
export const fieldsOf = (entries: readonly Entry[]): Field[] =>
  entries.flatMap(([name, ...values]) => [name, values.length, ...values]);

export interface Ends {
  up: Readable;
  down: Writable;
  /** Whether a wrapper came that could not write to the guard, and so refused its command. */
  isTokenTaken?: () => boolean;
}

export function endsIn(folder: string): Ends {
  const open = (name: string, mode: number) => openSync(join(folder, name), mode | constants.O_NONBLOCK);
  return {
    up: new Socket({ fd: open('up', constants.O_RDONLY), writable: false }),
    down: new Socket({ fd: open('down', constants.O_RDWR), readable: false }),
  };
}

const ESCAPED = /[^ -$&-~]/g;

function encodeField(field: Field): string {
  if (typeof field === 'number' || (typeof field === 'string' && field.search(ESCAPED) < 0))
    return `${field}`;
  return (Buffer.isBuffer(field) ? field : Buffer.from(onDisk(field)))
    .toString('latin1')
    .replace(ESCAPED, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

const bytesOf = (field: string): Buffer =>
  Buffer.from(
    field.replace(/%([0-9a-f]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))),
    'latin1',
  );

export const decodeLine = (line: string): string[] =>
  line.split('\t').map((field) => (field.includes('%') ? pathOf(bytesOf(field)) : field));

/**
 * The guard's end of one wrapper's FIFOs. A message is a line of tab-separated fields, with bytes escaped as in
 * a URL. The first field numbers a question, which its answer repeats; 0 expects none.
 */
export class Channel {
  /** Resolves once the wrapper has come and gone, or this end is closed. */
  readonly closed: Promise<void>;
  readonly wasTurnedAway: () => boolean;
  private readonly up: Readable;
  private readonly down: Writable;

  constructor(
    { up, down, isTokenTaken = () => false }: Ends,
    serve: (verb: string, fields: string[], id: string) => Promise<Field[]>,
  ) {
    [this.up, this.down, this.wasTurnedAway] = [up, down, isTokenTaken];
    for (const end of [this.up, this.down]) end.on('error', () => this.close());
    this.closed = new Promise((resolve) =>
      this.up.on('close', () => {
        this.down.destroy();
        resolve();
      }),
    );
    createInterface({ input: this.up }).on('line', (line) => {
      const [id = '0', verb = '', ...fields] = decodeLine(line);
      serve(verb, fields, id).then(
        (answer) => id !== '0' && this.send(id, ...answer),
        // The wrapper ends its command when the guard hangs up.
        (error: unknown) => {
          console.error(error);
          this.close();
        },
      );
    });
  }

  /** The wrapper answers with `looked`. */
  askToLook(): void {
    this.send(0, 'look');
  }

  /** Only Seatbelt's wrapper takes this order: on Linux the guard can find the processes itself. */
  askToEnd(): void {
    this.send(0, 'end');
  }

  close(): void {
    this.up.destroy();
  }

  private send(...fields: Field[]): void {
    if (!this.down.destroyed) this.down.write(`${fields.map(encodeField).join('\t')}\n`);
  }
}
