import { basename } from 'node:path';
import { sha256 } from '../core/digest';
import { contentOf, stampOf, statOf } from '../platform/files';
import { databaseOf, isDatabase } from '../platform/sqlite-files';
import { shareOfDigest } from './folder-digest';

const MAX_FILE_BYTES = 256 * 1024;
const MAX_JOB_BYTES = 1024 * 1024;

/** New paths for a worker to look at, and to read where they are plain small files. */
export interface ReadJob {
  /** Parted by NULs, since one string is quick to send. */
  paths: string;
  /** Of the folders' digests. */
  seed: number;
  /** From before any of them was looked at. */
  now: number;
}

/** In few pieces, since each takes time to send. It ends early once the contents are large enough. */
export interface ReadResult {
  /** One after another. */
  contents: ArrayBuffer;
  /** A hash and a stamp for each path, parted by commas. They are empty for a path that is left to the guard. */
  texts: string;
  /** For each file that was read: its mode, size, change time and share of its folder's digest. */
  numbers: Float64Array;
}

export interface ReadFile {
  stats: { mode: number; size: number; ctimeMs: number };
  stamp: string;
  digest: number;
  content: Buffer;
  hash: string;
  now: number;
}

/** Hard links, databases and their side files each need the tracker's own care. */
function plainFileAt(path: string) {
  try {
    const stats = statOf(path);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || stats.nlink > 1 || databaseOf(path)) return;
    const content = contentOf(path, stats.size);
    return content?.length === stats.size && !isDatabase(path, content) ? { stats, content } : undefined;
  } catch {
    // The guard looks again, and meets the error itself.
    return undefined;
  }
}

const space = new Uint8Array(MAX_JOB_BYTES + MAX_FILE_BYTES);

export function readAll({ paths, seed, now }: ReadJob): ReadResult {
  const texts: string[] = [];
  const numbers: number[] = [];
  let end = 0;
  for (const path of paths.split('\0')) {
    const file = plainFileAt(path);
    texts.push(file ? sha256(file.content) : '', file ? stampOf(file.stats) : '');
    if (!file) continue;
    const { stats, content } = file;
    numbers.push(stats.mode, stats.size, stats.ctimeMs, shareOfDigest(basename(path), stats, seed, now));
    space.set(content, end);
    end += content.length;
    if (end > MAX_JOB_BYTES) break;
  }
  return { contents: space.slice(0, end).buffer, texts: texts.join(), numbers: Float64Array.from(numbers) };
}

/** One item for each of the job's first paths. */
export function filesIn(result: ReadResult, { now }: ReadJob): (ReadFile | undefined)[] {
  const [texts, files] = [result.texts.split(','), new Array<ReadFile | undefined>()];
  let [start, taken] = [0, 0];
  const number = () => result.numbers[taken++] ?? NaN;
  for (let at = 0; at < texts.length; at += 2) {
    const [hash, stamp] = [texts[at], texts[at + 1]];
    if (!hash || !stamp) {
      files.push(undefined);
      continue;
    }
    const stats = { mode: number(), size: number(), ctimeMs: number() };
    const content = Buffer.from(result.contents, start, stats.size);
    files.push({ stats, stamp, digest: number(), content, hash, now });
    start += stats.size;
  }
  return files;
}
