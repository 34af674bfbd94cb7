import { sameEntry, type Entry, type PathChange } from '../../core/entries';
import { gitFolderOf } from '../../core/git/folder';
import { ancestry } from '../../core/paths';
import { capture, type Keep } from '../../platform/capture';
import { stampAt, stampOf, statOf } from '../../platform/files';
import { restAfter } from '../../platform/rest';
import { isDatabase } from '../../platform/sqlite-files';

const FIRST_LOOK_MS = 20;
const SLOWEST_LOOK_MS = 1000;
/** A write that was let through, and has left no mark after this long, never came. */
const PATIENCE_MS = 5000;
const MAX_COPIED_BYTES = 8 * 1024 * 1024;

/** What stood at a path: a copy, or only the stamp of a file that is not worth one. */
type Sight = { entry: Entry | undefined } | { stamp: string };

/** One stretch of a command's work on one path. */
interface Write {
  /** What it found there. With none, that is what the checkpoint has. */
  found?: Sight;
  /** What it left there. With none, it is still writing. */
  left?: Sight;
  /** The file that it was seen to hold open. An editor that saves by renaming puts another in its place. */
  inode?: number;
  /** Somebody else's change is mixed in with the command's. */
  isShared?: boolean;
  /** The path's state, and the time, when the latest write was let through. */
  stamp: string | undefined;
  at: number;
}

export interface WriteManner {
  movesFolder: boolean;
  /** The file itself changes, and so does what its other names show. */
  modifies: boolean;
}

function identityAt(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

const isSame = (one: Sight, other: Sight | undefined): boolean =>
  other !== undefined &&
  ('entry' in one
    ? 'entry' in other && sameEntry(one.entry, other.entry)
    : 'stamp' in other && one.stamp === other.stamp);

const isReplaced = (path: string, { inode, left }: Write): boolean =>
  !left && inode !== undefined && statOf(path)?.ino !== inode;

/**
 * What a fenced command found and left at each path that it wrote. The sandbox sees a file opened but not closed,
 * so the log looks soon afterwards, and a later edit of the same file is not taken for the command's.
 */
export class WriteLog {
  private readonly writes = new Map<string, Write>();
  private readonly movedFolders = new Map<string, number>();
  /** For each hard-linked file that it wrote, the name that it used. */
  private readonly linked = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private delay = FIRST_LOOK_MS;
  private restsUntil = 0;

  /** `openFiles` gives what the command's processes hold open. It may start long after it was judged, if its agent asks first. */
  constructor(
    private readonly keep: Keep,
    private readonly openFiles: () => ReadonlySet<string>,
    private readonly judgedAt: number,
  ) {}

  get paths(): string[] {
    return [...this.writes.keys()];
  }

  /** Whether a file holds an edit that somebody else has made since the command was judged. */
  isOthers(path: string): boolean {
    const [last, stats] = [this.writes.get(path), statOf(path)];
    if (!stats?.isFile() || stats.size > MAX_COPIED_BYTES || stats.ctimeMs <= this.judgedAt) return false;
    if (last && !last.left) return false;
    if (gitFolderOf(path) || isDatabase(path) || this.cameWithFolder(path, last?.at)) return false;
    return !last?.left || !isSame(last.left, this.copyOf(path));
  }

  /** Call before the write goes ahead. */
  note(path: string, { movesFolder, modifies }: WriteManner): void {
    const last = this.writes.get(path);
    const now = last && !last.left ? undefined : this.copyOf(path);
    const continues = last && (!last.left || isSame(last.left, now));
    const isShared = continues
      ? last.isShared || isReplaced(path, last)
      : now && 'stamp' in now && (statOf(path)?.ctimeMs ?? 0) > this.judgedAt;
    const found = continues ? last.found : now;
    this.writes.set(path, { found, isShared, stamp: stampAt(path), at: Date.now() });
    const identity = modifies && (statOf(path)?.nlink ?? 0) > 1 && identityAt(path);
    if (identity) this.linked.set(identity, path);
    if (movesFolder) this.movedFolders.set(path, Date.now());
    if (this.delay > FIRST_LOOK_MS) this.stop();
    this.delay = FIRST_LOOK_MS;
    this.lookLater();
  }

  /** The command's part of a change. Its `after` is the change's own unless somebody has changed the path since. */
  partOf(change: PathChange): PathChange | undefined {
    const { path } = change;
    const write = this.writeTo(path);
    if (!write) return this.cameWithFolder(path) ? change : undefined;
    const { found, left } = write;
    const before = found && 'entry' in found ? found.entry : change.before;
    const after = left && 'entry' in left && !sameEntry(left.entry, change.after) ? left.entry : change.after;
    if (after !== change.after && this.cameWithFolder(path, write.at)) return change;
    return sameEntry(before, after) ? undefined : { path, before, after };
  }

  /** Whether somebody else changed the file too, at a time when no copy of the command's part could be taken. */
  shares({ path }: PathChange): boolean {
    const write = this.writeTo(path);
    if (!write || this.cameWithFolder(path, write.at)) return false;
    const { left, isShared = false } = write;
    return isShared || (left ? 'stamp' in left && left.stamp !== stampAt(path) : isReplaced(path, write));
  }

  forget(paths: readonly string[]): void {
    for (const path of paths) {
      const write = this.writes.get(path);
      if (write?.left) this.writes.delete(path);
      else if (write) Object.assign(write, { found: undefined, isShared: false });
    }
    for (const [identity, name] of this.linked) if (!this.writes.has(name)) this.linked.delete(identity);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** By this name, or by another name of the same file. */
  private writeTo(path: string): Write | undefined {
    const own = this.writes.get(path);
    const identity = !own && this.linked.size > 0 && identityAt(path);
    const name = identity && this.linked.get(identity);
    const other = name ? this.writes.get(name) : undefined;
    if (!name || !other) return own;
    // Once that name has gone, what was seen there says nothing of this file.
    return identityAt(name) === identity ? other : { stamp: other.stamp, at: other.at };
  }

  private readonly look = (): void => {
    const [began, now] = [performance.now(), Date.now()];
    const unfinished = [...this.writes].filter(([, { left }]) => !left);
    // In the other order, a file that is opened in between would seem written and closed while it is still empty.
    const untouched = new Set(
      unfinished.filter(([path, { stamp }]) => stampAt(path) === stamp).map(([path]) => path),
    );
    const open = this.openFiles();
    this.timer = undefined;
    let isWaiting = false;
    for (const [path, write] of unfinished) {
      write.isShared ||= isReplaced(path, write);
      if (open.has(path)) write.inode = statOf(path)?.ino;
      const isToCome = untouched.has(path) && now - write.at < PATIENCE_MS;
      const isWriting = open.has(path) || isToCome || now - write.at < FIRST_LOOK_MS / 2;
      if (isWriting) isWaiting = true;
      else write.left = this.copyOf(path);
    }
    this.delay = Math.min(2 * this.delay, SLOWEST_LOOK_MS);
    this.restsUntil = Date.now() + restAfter(began, 0);
    if (isWaiting) this.lookLater();
  };

  private lookLater(): void {
    this.timer ??= setTimeout(this.look, Math.max(this.delay, this.restsUntil - Date.now())).unref();
  }

  /** Undefined for Git's own files: whoever writes one next is taken for the command. */
  private copyOf(path: string): Sight | undefined {
    const stats = statOf(path);
    const isPassing = gitFolderOf(path) !== undefined && !/\/(config|hooks\/[^/]+)$/.test(path);
    if (isPassing) return undefined;
    if (stats && stats.size > MAX_COPIED_BYTES) return { stamp: stampOf(stats) };
    return { entry: capture(path, this.keep, stats) };
  }

  /** What moves with a folder keeps its time, so a later time is somebody's edit. */
  private cameWithFolder(path: string, since = 0): boolean {
    const movedAt = Math.max(...[...ancestry(path)].map((above) => this.movedFolders.get(above) ?? -1));
    const stats = statOf(path);
    return movedAt >= since && (!stats || stats.isDirectory() || stats.ctimeMs <= movedAt + 1);
  }
}
