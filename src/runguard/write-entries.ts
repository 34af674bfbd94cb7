import {
  chmodSync,
  chownSync,
  closeSync,
  fchmodSync,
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
import { sameEntry } from '../core/entries';
import type { Entry, PathChange } from '../core/receipt';
import { codeOf, messageOf } from '../platform/errors';
import { resolvePath } from '../platform/resolve-path';
import { capture, statOf } from './capture';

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

  each(parentsFirst, ({ path, before, after }) => {
    if (after?.type === 'file' && !after.hash) throw new Error('it was too large to checkpoint');
    if (before?.type === 'dir' && !(before.mode & 0o200) && !behindLink(path))
      chmodSync(path, before.mode | 0o700);
  });
  each(childrenFirst, ({ path, before, after }) => {
    // A write that was interrupted may already have replaced it.
    if (before && before.type !== after?.type && typeAt(path) !== after?.type)
      remove(path, before, after !== undefined);
  });
  each(parentsFirst, ({ path, before, after }) => {
    if (!after) return;
    refuseLinks(path);
    if (after.type === 'dir') return void mkdirSync(path, { recursive: true });
    if (sameEntry(capture(path, sha256), after)) return;
    expectAt(path, before?.type === after.type ? before : undefined);
    mkdirSync(dirname(path), { recursive: true });
    if (after.type === 'file') replaceFile(path, contentOf(after.hash ?? ''), after.mode);
    else replace(path, (draft) => symlinkSync(after.target, draft));
  });
  each(childrenFirst, ({ path, after }) => {
    if (after?.type === 'dir') chmodSync(path, after.mode);
  });
  return [...failures].map(([path, cause]) => ({ path, cause }));
}

const behindLink = (path: string): boolean => resolvePath(dirname(path)) !== dirname(path);

const typeAt = (path: string) => capture(path, sha256, statOf(path), 0)?.type;

function refuseLinks(path: string): void {
  if (behindLink(path)) throw new Error('a folder above it is now a symbolic link');
}

function expectAt(path: string, expected: Entry | undefined): void {
  if (!sameEntry(capture(path, sha256), expected)) throw new Error('it changed again meanwhile');
}

function remove(path: string, entry: Entry, makesWay: boolean): void {
  refuseLinks(path);
  if (!statOf(path)) return;
  if (entry.type !== 'dir') {
    expectAt(path, entry);
    return unlinkSync(path);
  }
  try {
    rmdirSync(path);
  } catch (error) {
    // A folder that still holds something stays, unless another entry needs its place.
    if (makesWay || codeOf(error) !== 'ENOTEMPTY') throw error;
  }
}

/** Writes a file whole or not at all. Renaming never writes through a link that stands at `path`. */
export function replaceFile(path: string, content: Buffer, mode?: number): void {
  const old = statOf(path);
  replace(path, (draft) => {
    const file = openSync(draft, 'wx', mode === undefined ? 0o666 : 0o600);
    try {
      writeFileSync(file, content);
      if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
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
  rmSync(draft, { force: true });
  try {
    make(draft);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
