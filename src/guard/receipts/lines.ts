import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifPresent } from '../../platform/errors';

const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 10;

export interface Line {
  line: string;
  start: number;
  /** Just past the line's newline. */
  end: number;
  complete: boolean;
}

function readChunk(file: number, start: number, length: number): Buffer {
  const chunk = Buffer.allocUnsafe(length);
  return chunk.subarray(0, readSync(file, chunk, 0, length, start));
}

/** The lines that end at or before `until`, last first. */
export function* linesBackwards(path: string, until = Infinity): Generator<Line> {
  const file = ifPresent(() => openSync(path, 'r'));
  if (file === undefined) return;
  try {
    let position = Math.min(until, fstatSync(file).size);
    let rest = Buffer.alloc(0);
    while (position > 0 || rest.length > 0) {
      const cut = rest.length > 1 ? rest.lastIndexOf(NEWLINE, rest.length - 2) : -1;
      if (cut < 0 && position > 0) {
        const length = Math.min(CHUNK_BYTES, position);
        position -= length;
        rest = Buffer.concat([readChunk(file, position, length), rest]);
        continue;
      }
      const complete = rest.at(-1) === NEWLINE;
      const line = rest.toString('utf8', cut + 1, rest.length - Number(complete));
      yield { line, start: position + cut + 1, end: position + rest.length, complete };
      rest = rest.subarray(0, cut + 1);
    }
  } finally {
    closeSync(file);
  }
}

export function* linesForwards(path: string): Generator<string> {
  const file = ifPresent(() => openSync(path, 'r'));
  if (file === undefined) return;
  try {
    let rest = Buffer.alloc(0);
    for (
      let position = 0, chunk;
      (chunk = readChunk(file, position, CHUNK_BYTES)).length > 0;
      position += chunk.length
    ) {
      rest = Buffer.concat([rest, chunk]);
      for (let cut; (cut = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(cut + 1))
        yield rest.toString('utf8', 0, cut);
    }
    if (rest.length > 0) yield rest.toString();
  } finally {
    closeSync(file);
  }
}
