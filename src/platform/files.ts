import { isUtf8 } from 'node:buffer';
import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  type Stats,
} from 'node:fs';
import { dirname, sep } from 'node:path';
import { ancestry } from '../core/paths';
import { codeOf, ifPresent } from './errors';
import { resolvePath } from './resolve-path';

/** Timestamps can be this coarse, so a file changed this recently could change again unnoticed. */
export const RACY_MS = 2500;

/** A name that is not UTF-8 is held with each high byte as a lone surrogate, which no valid name can contain. */
const ESCAPE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export const hasRawBytes = (path: string): boolean => process.platform !== 'win32' && ESCAPED_BYTE.test(path);

export const nameOf = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));

/** A whole POSIX path, spelt as listing its folders one by one would spell it. */
export const pathOf = (bytes: Buffer): string =>
  isUtf8(bytes)
    ? bytes.toString()
    : bytes.toString('latin1').replace(/[^/]+/g, (name) => nameOf(Buffer.from(name, 'latin1')));

/** What to give the file system for a path that may hold such a name. */
export function onDisk(path: string): string | Buffer {
  if (!hasRawBytes(path)) return path;
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))),
  );
}

const isDenied = (error: unknown) =>
  ['EACCES', 'EPERM', 'EBUSY', 'ELOOP', 'ENAMETOOLONG'].includes(codeOf(error) ?? '');

export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return ifPresent(read);
  } catch (error) {
    if (isDenied(error)) return undefined;
    throw error;
  }
}

export const statOf = (path: string): Stats | undefined =>
  ifReadable(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));

/** Undefined for a folder that is gone or cannot be listed. */
export const namesIn = (folder: string): string[] | undefined =>
  ifReadable(() => {
    const names = readdirSync(onDisk(folder));
    const isGarbled = names.some((name) => name.includes('\ufffd'));
    return isGarbled ? readdirSync(onDisk(folder), 'buffer').map(nameOf) : names;
  });

/** Whether the way to a path leads through a symbolic link. */
export function isBehindLink(path: string): boolean {
  const folder = dirname(path);
  if (hasRawBytes(folder)) return [...ancestry(folder)].some((each) => statOf(each)?.isSymbolicLink());
  try {
    return resolvePath(folder) !== folder;
  } catch {
    // Only a loop of links cannot be resolved.
    return true;
  }
}

/** Changes whenever a file does. ctime catches an edit that keeps the size and puts mtime back. */
export const stampOf = (stats: Stats): string =>
  [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join(':');

export function stampAt(path: string): string | undefined {
  const stats = statOf(path);
  return stats && stampOf(stats);
}

/** Never follows a link or waits on a FIFO that took the file's place after it was listed. */
export function contentOf(path: string, expectedSize?: number): Buffer | undefined {
  return ifReadable(() => {
    const file = openSync(onDisk(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      if (expectedSize === undefined) return readFileSync(file);
      // One call in place of three. The spare byte shows a file that has grown.
      const content = Buffer.allocUnsafe(expectedSize + 1);
      const isWhole = readSync(file, content, 0, content.length, 0) === expectedSize;
      return isWhole ? content.subarray(0, expectedSize) : readFileSync(file);
    } finally {
      closeSync(file);
    }
  });
}

/** For a file that is trusted to be small and regular. It follows links, and throws if the file cannot be read. */
export const textIfPresent = (path: string): string | undefined =>
  ifPresent(() => readFileSync(path, 'utf8'));

/** Empty for anything but a readable file of at most this size. */
export function textOf(path: string, maxBytes = Infinity): string {
  const stats = statOf(path);
  return (stats?.isFile() && stats.size <= maxBytes && contentOf(path, stats.size)?.toString()) || '';
}

/** A path and all below it, parents first, without following links. */
export function* walk(
  path: string,
  enters: (folder: string) => boolean = () => true,
): Generator<[string, Stats]> {
  const waiting = [path];
  for (let next = waiting.pop(); next !== undefined; next = waiting.pop()) {
    const stats = statOf(next);
    if (!stats) continue;
    yield [next, stats];
    if (!stats.isDirectory() || !enters(next)) continue;
    const prefix = next.endsWith(sep) ? next : next + sep;
    for (const name of (namesIn(next) ?? []).reverse()) waiting.push(prefix + name);
  }
}
