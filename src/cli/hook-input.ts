import { readSync } from 'node:fs';
import { Socket } from 'node:net';
import { codeOf } from '../platform/errors';

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

/** All of standard input. It never blocks, so the hook's deadline still fires if the input never ends. */
export function readInput(): Promise<string> {
  const { stdin } = process;
  const chunks: Buffer[] = [];
  let bytes = 0;
  return new Promise((resolve, reject) => {
    const end = () => resolve(Buffer.concat(chunks).toString());
    const keep = (chunk: Buffer) => {
      chunks.push(chunk);
      if ((bytes += chunk.length) > MAX_PAYLOAD_BYTES)
        reject(new Error(`the hook payload is past the limit of ${MAX_PAYLOAD_BYTES / 1024 / 1024} MB`));
    };
    // Opening a POSIX pipe as a stream has made it non-blocking. What already waits there needs no stream.
    if (process.platform !== 'win32' && stdin instanceof Socket && !stdin.isTTY) {
      for (let chunk = waitingInput(); chunk && bytes <= MAX_PAYLOAD_BYTES; chunk = waitingInput()) {
        if (chunk.length === 0) return end();
        keep(chunk);
      }
    }
    stdin.on('data', keep).on('error', reject).on('end', end);
  });
}

/** Empty at the end of the input, and undefined if more may come. */
function waitingInput(): Buffer | undefined {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    return chunk.subarray(0, readSync(0, chunk));
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') return undefined;
    throw error;
  }
}
