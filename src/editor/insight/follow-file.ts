import { closeSync, openSync, readSync, statSync, unwatchFile, watchFile, type Stats } from 'node:fs';

const POLL_MS = 1000;
/** Of a flood, only the end is passed on. */
const MAX_BYTES = 64 * 1024;

/** Passes on each whole line that a file gains from now on. The file need not exist yet. */
export function followFile(file: string, onLine: (line: string) => void): { dispose(): void } {
  let position = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const read = ({ size }: Stats) => {
    if (size < position) position = 0;
    if (size === position) return;
    const start = Math.max(position, size - MAX_BYTES);
    const buffer = Buffer.alloc(size - start);
    try {
      const descriptor = openSync(file, 'r');
      try {
        readSync(descriptor, buffer, 0, buffer.length, start);
      } finally {
        closeSync(descriptor);
      }
    } catch {
      return;
    }
    const whole = buffer.subarray(0, buffer.lastIndexOf('\n') + 1);
    // A line that was cut could hold half a secret, which redaction would not know.
    const lines = whole
      .toString()
      .split('\n')
      .slice(start > position ? 1 : 0);
    position = start + whole.length;
    for (const line of lines) if (line.trim()) onLine(line);
  };
  watchFile(file, { interval: POLL_MS, persistent: false }, read);
  return { dispose: () => unwatchFile(file, read) };
}
