import { readlinkSync } from 'node:fs';
import { MAX_CHECKPOINT_BYTES, type Entry } from '../core/entries';
import { ifPresent } from './errors';
import { contentOf, nameOf, onDisk, stampOf, statOf } from './files';

/** Where captured content goes. It returns the content's hash. */
export type Keep = (content: Buffer) => string;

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
