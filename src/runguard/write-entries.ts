import {
  chmodSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sha256 } from '../core/digest';
import { sameEntry, type Entry, type PathChange } from '../core/entries';
import { capture } from '../platform/capture';
import { codeOf, messageOf } from '../platform/errors';
import { isBehindLink, onDisk, statOf } from '../platform/files';
import { resolvePath } from '../platform/resolve-path';

export interface WriteFailure {
  path: string;
  cause: string;
}

/**
 * Takes each path from its `before` to its `after`. A path that is no longer at its `before` is left alone,
 * since nobody has saved what stands there now.
 */
export function writeEntries(
  changes: readonly PathChange[],
  contentOf: (hash: string) => Buffer,
): WriteFailure[] {
  const failures = new Map<string, string>();
  const each = (ordered: readonly PathChange[], step: (change: PathChange) => void) => {
    for (const change of ordered) {
      try {
        if (!failures.has(change.path)) step(change);
      } catch (error) {
        failures.set(change.path, messageOf(error));
      }
    }
  };
  const parentsFirst = changes.toSorted((a, b) => a.path.length - b.path.length);
  const childrenFirst = parentsFirst.toReversed();

  const locks = new FolderLocks();
  each(parentsFirst, ({ path, before, after }) => {
    if (after?.type === 'file' && !after.hash) throw new Error('it was too large to checkpoint');
    locks.open(dirname(path));
    if (before?.type === 'dir') locks.open(path);
  });
  each(childrenFirst, ({ path, before, after }) => {
    // A write that was interrupted may already have replaced it.
    if (before && before.type !== after?.type && typeAt(path) !== after?.type)
      remove(path, before, after !== undefined);
  });
  each(parentsFirst, ({ path, before, after }) => {
    if (!after) return;
    refuseLinks(path);
    if (after.type === 'dir') return void mkdirSync(onDisk(path), { recursive: true });
    if (sameEntry(capture(path, sha256), after)) return;
    expectAt(path, before?.type === after.type ? before : undefined);
    mkdirSync(onDisk(dirname(path)), { recursive: true });
    if (after.type === 'file') replaceFile(path, contentOf(after.hash ?? ''), after.mode);
    else replace(path, (draft) => symlinkSync(onDisk(after.target), onDisk(draft)));
  });
  each(childrenFirst, ({ path, after }) => {
    if (after?.type === 'dir') locks.modes.set(path, after.mode);
  });
  locks.close((path, error) => failures.set(path, messageOf(error)));
  return [...failures].map(([path, cause]) => ({ path, cause }));
}

/** Folders that their owner may not write or enter are opened for the write, and then given their modes. */
class FolderLocks {
  readonly modes = new Map<string, number>();
  private readonly tried = new Set<string>();

  open(folder: string): void {
    if (this.tried.has(folder)) return;
    this.tried.add(folder);
    const stats = statOf(folder);
    if (!stats?.isDirectory() || (stats.mode & 0o700) === 0o700 || isBehindLink(folder)) return;
    if (stats.uid !== (process.getuid?.() ?? stats.uid)) return;
    chmodSync(onDisk(folder), stats.mode | 0o700);
    this.modes.set(folder, stats.mode & 0o7777);
  }

  close(failed: (folder: string, error: unknown) => void): void {
    for (const [folder, mode] of [...this.modes].sort(([a], [b]) => b.length - a.length)) {
      try {
        if (statOf(folder)?.isDirectory() && !isBehindLink(folder)) chmodSync(onDisk(folder), mode);
      } catch (error) {
        failed(folder, error);
      }
    }
  }
}

const typeAt = (path: string) => capture(path, sha256, statOf(path), 0)?.type;

function refuseLinks(path: string): void {
  if (isBehindLink(path)) throw new Error('a folder above it is now a symbolic link');
}

function expectAt(path: string, expected: Entry | undefined): void {
  if (!sameEntry(capture(path, sha256), expected)) throw new Error('it changed again meanwhile');
}

function remove(path: string, entry: Entry, makesWay: boolean): void {
  refuseLinks(path);
  if (!statOf(path)) return;
  if (entry.type !== 'dir') {
    expectAt(path, entry);
    return unlinkSync(onDisk(path));
  }
  try {
    rmdirSync(onDisk(path));
  } catch (error) {
    // A folder that still holds something stays, unless another entry needs its place.
    if (makesWay || codeOf(error) !== 'ENOTEMPTY') throw error;
  }
}

/** Writes a file whole or not at all. Renaming never writes through a link that stands at `path`. */
export function replaceFile(path: string, content: Buffer, mode?: number): void {
  const old = statOf(path);
  replace(path, (draft) => {
    const file = openSync(onDisk(draft), 'wx', mode === undefined ? 0o666 : 0o600);
    try {
      writeFileSync(file, content);
      if (old && process.getuid?.() === 0) fchownSync(file, old.uid, old.gid);
      if (mode !== undefined) fchmodSync(file, mode);
      if (old) fsyncSync(file);
    } finally {
      closeSync(file);
    }
  });
}

export const DRAFT_ENDING = '.firebreak-draft';

export const draftOf = (path: string): string =>
  join(dirname(path), `.${sha256(basename(path)).slice(0, 12)}${DRAFT_ENDING}`);

export function replace(path: string, make: (draft: string) => void): void {
  const draft = draftOf(path);
  rmSync(onDisk(draft), { force: true });
  try {
    make(draft);
    renameSync(onDisk(draft), onDisk(path));
  } finally {
    rmSync(onDisk(draft), { force: true });
  }
}

/** Removes what a write to these paths leaves when it is cut short. */
export function removeDrafts(paths: readonly string[]): void {
  for (const draft of paths.map(draftOf))
    if (statOf(draft) && resolvePath(dirname(draft)) === dirname(draft)) rmSync(draft, { recursive: true });
}
