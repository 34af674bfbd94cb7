import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { dirname, sep } from 'node:path';
import { MAX_CHECKPOINT_BYTES } from '../core/entries';
import { ancestry } from '../core/paths';
import type { Entry } from '../core/receipt';
import { codeOf, ifPresent } from '../platform/errors';
import { resolvePath } from '../platform/resolve-path';
import { hasRawBytes, nameOf, onDisk } from './raw-names';

/** Where captured content goes. It returns the content's hash. */
export type Keep = (content: Buffer) => string;

const isDenied = (error: unknown) =>
  ['EACCES', 'EPERM', 'EBUSY', 'ELOOP', 'ENAMETOOLONG'].includes(codeOf(error) ?? '');

function ifReadable<T>(read: () => T): T | undefined {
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

/** When a path last changed. A deletion leaves its time on the nearest folder that still stands. */
export function lastChanged(path: string): number {
  return statOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : lastChanged(dirname(path)));
}

/** Whether a folder was moved within a span of time. That leaves no mark on what it holds, nor on its own mtime. */
export function wasMoved(folder: string, isWithin: (time: number) => boolean): boolean {
  const stats = statOf(folder);
  return stats !== undefined && isWithin(stats.ctimeMs) && stats.ctimeMs !== stats.mtimeMs;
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

/** What stands at a path now. Sockets, FIFOs and devices hold no work and count as absent. */
export function capture(
  path: string,
  keep: Keep,
  stats = statOf(path),
  sizeLimit = MAX_CHECKPOINT_BYTES,
): Entry | undefined {
  if (!stats) return undefined;
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { type: 'dir', mode };
  if (stats.isSymbolicLink())
    return ifPresent(() => ({ type: 'link', target: nameOf(readlinkSync(onDisk(path), 'buffer')) }));
  if (!stats.isFile()) return undefined;
  const content = stats.size <= sizeLimit ? contentOf(path, stats.size) : undefined;
  if (content) return { type: 'file', mode, size: content.length, hash: keep(content) };
  return statOf(path) && { type: 'file', mode, size: stats.size, stamp: stampOf(stats) };
}

export function captureAll(paths: Iterable<string>, keep: Keep): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const path of paths) {
    const entry = capture(path, keep);
    if (entry) entries.set(path, entry);
  }
  return entries;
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
