import type { Stats } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { hashOf, MAX_CHECKPOINT_BYTES, sameEntry, type PathChange } from '../core/entries';
import { isInside } from '../core/paths';
import { capture } from '../platform/capture';
import { namesIn, RACY_MS, stampOf, statOf } from '../platform/files';
import type { Coverage } from './coverage';
import type { Known, Manifest } from './manifest';
import type { BlobStore } from './store';

const SLICE_MS = 15;
const SMALL_FILE_BYTES = 1024 * 1024;

export interface Pass {
  coverage: Coverage;
  report: (change: PathChange) => void;
  /** Called for each folder before it is listed. */
  entering: (folder: string, stats: Stats) => void;
  /** Ask the coverage about known paths too. `drop` also forgets those that it no longer includes. */
  reclass?: 'keep' | 'drop';
  /** When the last look at the whole workspace began. */
  lastLook: number;
  quota: number;
  /** Called between slices of work. */
  pausing: () => void;
}

interface Stop {
  path: string;
  known?: Known;
  /** It lies in a place that was out of sight until now, so being new does not mean that it was created. */
  wasUnseen: boolean;
}

/** Brings the manifest up to date with the disk, and stores the contents that it has not seen. */
export class Tracker {
  /** Paths that stand but are not covered, and folders that could not be listed. */
  readonly unseen = new Set<string>();
  /** Files to look at every time: a watcher misses a write through a hard link or a memory map. */
  readonly restless = new Set<string>();
  /** Set on finding a new hard link, whose other names no watcher reports. */
  foundNewLink = false;
  /** Paths looked at so far, for showing progress. */
  looks = 0;
  private readonly linked = new Map<string, number>();

  constructor(
    private readonly manifest: Manifest,
    private readonly store: BlobStore,
  ) {}

  /** Looks at `paths` and all below them, reporting each change since the last look as it is found. */
  async refresh(paths: Iterable<string>, pass: Pass): Promise<void> {
    const waiting = [...paths].map((path): Stop => ({ path, wasUnseen: false }));
    let sliceEnd = Date.now() + SLICE_MS;
    for (let stop = waiting.pop(); stop !== undefined; stop = waiting.pop()) {
      stop.known ??= this.manifest.get(stop.path);
      const stats = statOf(stop.path);
      stop.wasUnseen = this.unseen.delete(stop.path) || stop.wasUnseen;
      if (this.look(stop, stats, pass) && stats) this.enter(stop, stats, pass, waiting);
      else if (stop.known?.entry.type === 'dir') this.forgetBelow(stop.path, pass.report);
      if (++this.looks % 64 > 0 || Date.now() < sliceEnd) continue;
      pass.pausing();
      await nextTurn();
      sliceEnd = Date.now() + SLICE_MS;
    }
  }

  private enter({ path, wasUnseen }: Stop, stats: Stats, { entering }: Pass, waiting: Stop[]): void {
    entering(path, stats);
    const present = namesIn(path);
    // Without the right to enter it, a folder gives its names and nothing else.
    if (!present || (!(stats.mode & 0o100) && present[0] && !statOf(path + sep + present[0])))
      this.unseen.add(path);
    const known = this.manifest.childrenOf(path);
    for (const name of known ? new Set([...(present ?? []), ...known.keys()]) : (present ?? []))
      waiting.push({ path: path + sep + name, known: known?.get(name), wasUnseen });
  }

  /** Returns whether the path is a covered folder. */
  private look({ path, known, wasUnseen }: Stop, stats: Stats | undefined, pass: Pass): boolean {
    if (!stats) this.restless.delete(path);
    // A path stays covered while a checkpoint is open, or becoming scratch would hide what happens to it.
    else if (!known || pass.reclass || (known.entry.type === 'dir' && !stats.isDirectory())) {
      const cover = pass.coverage.of(path);
      if (cover === 'closely' && !stats.isDirectory()) this.restless.add(path);
      if ((cover === 'no' || cover === 'never') && (!known || pass.reclass === 'drop')) {
        if (known) this.drop(path);
        if (cover === 'no') this.unseen.add(path);
        return false;
      }
    }
    if (stats && stats.nlink > 1 && stats.isFile() && !path.includes(`${sep}.git${sep}`)) {
      this.foundNewLink ||= this.linked.get(path) !== stats.ino;
      this.linked.set(path, stats.ino);
      this.restless.add(path);
    } else this.linked.delete(path);

    const stamp = stats && !stats.isDirectory() ? stampOf(stats) : undefined;
    const sameUnstored = stamp !== undefined && known?.entry.type === 'file' && known.entry.stamp === stamp;
    if (sameUnstored ? !pass.reclass : stamp !== undefined && known?.stamp === stamp) return false;
    const entry = stats && capture(path, this.keep, stats, this.sizeLimit(known, pass));
    const changed = !sameEntry(known?.entry, entry);
    const isOld = !known && wasUnseen && stats && (stats.isDirectory() || stats.ctimeMs < pass.lastLook);
    if (changed && !isOld && !sameUnstored) pass.report({ path, before: known?.entry, after: entry });
    const settled = stats && stamp !== undefined && Date.now() - stats.ctimeMs > RACY_MS;
    if (changed || (entry && settled && known?.stamp !== stamp))
      this.manifest.set(path, entry && (settled ? { entry, stamp } : { entry }));
    return entry?.type === 'dir';
  }

  private readonly keep = (content: Buffer) => this.store.put(content);

  /** The snapshot leaves a quarter of the quota to history, and keeps its last quarter for small files. */
  private sizeLimit(known: Known | undefined, { quota }: Pass): number {
    const used = this.manifest.bytes / quota;
    if (used < 0.5 || hashOf(known?.entry)) return MAX_CHECKPOINT_BYTES;
    return used < 0.75 ? SMALL_FILE_BYTES : 0;
  }

  private drop(path: string): void {
    this.forgetBelow(path, () => {});
    this.manifest.set(path, undefined);
  }

  private forgetBelow(top: string, report: Pass['report']): void {
    const forget = (folder: string) => {
      for (const [name, { entry }] of this.manifest.childrenOf(folder) ?? []) {
        const path = folder + sep + name;
        forget(path);
        report({ path, before: entry });
        this.manifest.set(path, undefined);
      }
    };
    forget(top);
    for (const path of this.unseen) if (path !== top && isInside(path, top)) this.unseen.delete(path);
  }
}
