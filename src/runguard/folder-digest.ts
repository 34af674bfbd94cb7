/** One number for the names and stamps in a folder. Whichever order they are added in, it comes out the same. */
import { lstatSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { hasRawBytes, namesIn, RACY_MS, statOf } from '../platform/files';

/** The sum of two numbers below this is exact. */
const RANGE = 2 ** 52;

const IF_PRESENT = { throwIfNoEntry: false };

const fields = new Float64Array(5);
const words = new Int32Array(fields.buffer);

/** `seed` is random, so that nobody can pick a file's time to cancel out a change. */
function numberFor(name: string, stats: Stats | undefined, seed: number): number {
  // A folder's times follow what it holds, and that has a digest of its own.
  const file = stats?.isDirectory() ? undefined : stats;
  fields[0] = stats?.ino ?? -1;
  fields[1] = stats?.mode ?? -1;
  fields[2] = file?.size ?? -1;
  fields[3] = file?.mtimeMs ?? -1;
  fields[4] = file?.ctimeMs ?? -1;
  let low = seed | 0;
  let high = (seed / 2 ** 32) | 0;
  for (let at = 0; at < words.length + name.length; at++) {
    const word = at < words.length ? (words[at] ?? 0) : name.charCodeAt(at - words.length);
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul((high ^ word) + low, 0x85ebca6b);
    high ^= high >>> 13;
    low = (low + high) | 0;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

export const withShare = (digest: number, share: number): number => (digest + share) % RANGE;

/** NaN for a file that is too new, at the time `now`, for its stamp to be relied on. */
export const shareOfDigest = (name: string, stats: Stats | undefined, seed: number, now: number): number =>
  stats && !stats.isDirectory() && now - stats.ctimeMs <= RACY_MS ? NaN : numberFor(name, stats, seed);

/** NaN, which equals nothing, for a folder that cannot be listed. It may throw for a file that cannot be looked at. */
export function digestOfFolder(folder: string, seed: number, names = namesIn(folder)): number {
  let digest = 0;
  if (!names) return NaN;
  // This loop is nearly all of a scan, and `statOf` would look for raw bytes in each whole path.
  const isPlain = !hasRawBytes(folder + names.join());
  const prefix = folder + sep;
  for (const name of names) {
    const stats = isPlain ? lstatSync(prefix + name, IF_PRESENT) : statOf(prefix + name);
    digest = withShare(digest, numberFor(name, stats, seed));
  }
  return digest;
}
