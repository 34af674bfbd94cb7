import { isUtf8 } from 'node:buffer';

/** A name that is not UTF-8 is held with each high byte as a lone surrogate, which no valid name can contain. */
const ESCAPE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export const hasRawBytes = (path: string): boolean => process.platform !== 'win32' && ESCAPED_BYTE.test(path);

export const nameOf = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));

/** What to give the file system for a path that may hold such a name. */
export function onDisk(path: string): string | Buffer {
  if (!hasRawBytes(path)) return path;
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))),
  );
}
