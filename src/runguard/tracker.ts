import { randomInt } from 'node:crypto';
import type { Stats } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import {
  hashOf,
  MAX_CHECKPOINT_BYTES,
  MAX_LARGE_FILE_BYTES,
  sameEntry,
  type Entry,
  type PathChange,
} from '../core/entries';
import { isInside } from '../core/paths';
import { capture } from '../platform/capture';
import { namesIn, RACY_MS, stampOf, statOf } from '../platform/files';
import { mayBeSpeltOtherwise, Spelling } from '../platform/spelling';
import { databaseOf, hadSides, hasDatabaseName, sideFilesOf, stampWithSides } from '../platform/sqlite-files';
import type { Coverage } from './coverage';
import { shareOfDigest, withShare } from './folder-digest';
import { storedSize, type Known, type Manifest } from './manifest';
import { ReadAhead } from './read-ahead';
import type { ReadFile } from './read-job';
import { Slices } from './slices';
import { CHUNKED_OVER_BYTES, type BlobStore } from './store';
import type { Workers } from './workers';

const SMALL_FILE_BYTES = 1024 * 1024;
/** Longer than a tick of the clock, where a disk keeps fractions of a second. */
const FINE_RACY_MS = 50;

export interface Pass {
  coverage: Coverage;
  report: (change: PathChange) => void;
  /** Called for each folder before it is listed. */
  entering: (folder: string, stats: Stats) => void;
  /** Ask the coverage about known paths too. `drop` also forgets those that it no longer includes. */
  reclass?: 'keep' | 'drop';
  /** If given, the known folders that are not in it are taken to hold no change. */
  touched?: ReadonlySet<string>;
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
  /** What answers to this name is listed under another spelling, so nothing stands here. */
  isRespelt?: boolean;
  /** Of its folder, if that listed it. */
  listing?: Listing;
  /** The workers have had it, and left it. */
  isReturned?: boolean;
  /** It has already been put off once. */
  isLate?: boolean;
}

/** A folder's digest, from the very stamps that the tracker went by. NaN if they cannot be relied on. */
interface Listing {
  digest: number;
}

function addTo(listing: Listing | undefined, share: number): void {
  if (listing) listing.digest = withShare(listing.digest, share);
}

type BriefStats = ReadFile['stats'];

interface Sight {
  stats?: BriefStats;
  stamp?: string;
  entry?: Entry;
  /** From before the file was read. */
  now: number;
}

/** A large file is too slow to read again merely because it is new. */
const racyMsOf = ({ size, ctimeMs }: BriefStats): number =>
  size > MAX_CHECKPOINT_BYTES && ctimeMs % 10 !== 0 ? FINE_RACY_MS : RACY_MS;

const fileEntry = ({ mode, size }: BriefStats, hash: string): Entry => ({
  type: 'file',
  mode: mode & 0o7777,
  size,
  hash,
});

const isSameUnstored = (known: Known | undefined, stamp: string | undefined): boolean =>
  stamp !== undefined && known?.entry.type === 'file' && !known.entry.hash && known.entry.stamp === stamp;

const isAsKnown = (known: Known | undefined, stamp: string | undefined, { reclass }: Pass): boolean =>
  isSameUnstored(known, stamp) ? !reclass : stamp !== undefined && known?.stamp === stamp;

const changedAt = (path: string, stats: BriefStats, stamp: string): number =>
  Math.max(
    stats.ctimeMs,
    ...(hadSides(stamp) ? sideFilesOf(path) : []).map((side) => statOf(side)?.ctimeMs ?? 0),
  );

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
  /** Of the folders' digests. */
  readonly seed = randomInt(2 ** 48 - 1);
  private readonly linked = new Map<string, number>();
  /** The databases that have been seen with a side file. */
  private readonly databases = new Set<string>();

  constructor(
    private readonly manifest: Manifest,
    private readonly store: BlobStore,
    private readonly workers: Workers,
  ) {}

  /** Looks at `paths` and all below them, reporting each change since the last look as it is found. */
  async refresh(paths: Iterable<string>, pass: Pass): Promise<void> {
    const waiting = this.startsAt([...paths]);
    const listings = new Map<string, Listing>();
    const slices = new Slices();
    const newFiles = new ReadAhead<Stop>(this.workers, this.seed, (stop, file) => {
      if (file) this.noteNew(stop, file, pass);
      else waiting.push({ ...stop, isReturned: true });
    });
    for (let steps = 1; ; steps++) {
      if (steps % 64 === 0 && slices.isOver) {
        pass.pausing();
        await slices.next();
      }
      while (newFiles.isFull || (!newFiles.isEmpty && (waiting.at(-1)?.isLate ?? waiting.length === 0)))
        await newFiles.useSome();
      const stop = waiting.pop();
      if (!stop) break;
      const { path } = stop;
      if (this.isForWorkers(stop, pass)) {
        newFiles.add(stop);
        continue;
      }
      this.looks++;
      const known = (stop.known ??= this.manifest.get(path));
      const [now, stats] = [Date.now(), stop.isRespelt ? undefined : statOf(path)];
      addTo(stop.listing, shareOfDigest(basename(path), stats, this.seed, now));
      if (this.isSideFile(stop, waiting)) continue;
      stop.wasUnseen = this.unseen.delete(path) || stop.wasUnseen;
      const stamp = stats && !stats.isDirectory() ? this.stampAt(path, stats, known) : undefined;
      let entry: Entry | undefined;
      if (this.isCovered(stop, stats, pass) && !isAsKnown(known, stamp, pass)) {
        const isInChunks = stats?.isFile() && stats.size > CHUNKED_OVER_BYTES;
        // The large files come last, so that they crowd no smaller one out of the quota.
        if (isInChunks && stats && stats.size > MAX_CHECKPOINT_BYTES && !stop.isLate) {
          waiting.unshift({ path, wasUnseen: stop.wasUnseen, isLate: true });
          continue;
        }
        const limit = this.sizeLimit(known, stats, pass);
        if (isInChunks && stats && stats.size <= limit) entry = await slices.run(this.inChunks(path, stats));
        entry ??= stats && capture(path, this.keep, stats, Math.min(limit, MAX_CHECKPOINT_BYTES));
        this.note(stop, { stats, stamp, entry, now }, pass);
      }
      if (entry?.type !== 'dir' || !stats) {
        if (known?.entry.type === 'dir') this.forgetBelow(path, pass.report);
      } else if (known?.entry.type !== 'dir' || (pass.touched?.has(path) ?? true)) {
        pass.entering(path, stats);
        listings.set(path, this.enter(stop, stats, waiting));
      }
    }
    for (const [folder, { digest }] of listings)
      if (this.manifest.directories.has(folder)) this.manifest.digests.set(folder, digest);
  }

  /** A side file has no entry of its own: what it holds is part of its database's. */
  private isSideFile({ path, known, wasUnseen, isRespelt }: Stop, waiting: Stop[]): boolean {
    const database = databaseOf(path);
    if (!database || isRespelt || !statOf(database)?.isFile()) return false;
    if (known?.entry.type === 'file') this.drop(path);
    this.databases.add(database);
    waiting.push({ path: new Spelling().ofLast(database), wasUnseen });
    return !known || known.entry.type === 'file';
  }

  /** A worker can settle a new path that needs none of the notes which `isCovered` makes. */
  private isForWorkers({ path, known, listing, isReturned }: Stop, { coverage }: Pass): boolean {
    const isNew = listing !== undefined && !known && !isReturned;
    return isNew && this.workers.isReady && !this.databases.has(path) && coverage.of(path) === 'yes';
  }

  /** Where a disk ignores case, a file's old and new spellings are always looked at together. */
  private startsAt(paths: readonly string[]): Stop[] {
    const spelling = new Spelling();
    const isInKnownFolder = (path: string) => this.manifest.get(dirname(path))?.entry.type === 'dir';
    const doubtful = paths.filter((path) => mayBeSpeltOtherwise(path) && isInKnownFolder(path));
    const spelt = new Map(doubtful.map((path) => [path, spelling.ofLast(path)]));
    const starts = new Set(paths.map((path) => spelt.get(path) ?? path));
    const former = [...new Set(doubtful.map((path) => dirname(path)))].flatMap((folder) => {
      const present = new Set(namesIn(folder));
      return [...(this.manifest.childrenOf(folder)?.keys() ?? [])]
        .filter((name) => !present.has(name))
        .map((name) => folder + sep + name)
        .filter((path) => spelling.ofLast(path) !== path && starts.has(spelling.ofLast(path)));
    });
    return [
      ...[...starts].map((path) => ({ path, wasUnseen: false })),
      ...former.map((path) => ({ path, wasUnseen: false, isRespelt: true })),
    ];
  }

  private enter({ path, wasUnseen }: Stop, stats: Stats, waiting: Stop[]): Listing {
    const present = namesIn(path);
    const listing = { digest: 0 };
    // Without the right to enter it, a folder gives its names and nothing else.
    if (!present || (!(stats.mode & 0o100) && present[0] && !statOf(path + sep + present[0]))) {
      this.unseen.add(path);
      listing.digest = NaN;
    }
    const known = this.manifest.childrenOf(path);
    for (const name of present ?? [])
      waiting.push({ path: path + sep + name, known: known?.get(name), wasUnseen, listing });
    if (!known) return listing;
    const listed = new Set(present);
    for (const [name, each] of known) {
      if (listed.has(name)) continue;
      const isRespelt = present && mayBeSpeltOtherwise(path + sep + name);
      waiting.push({ path: path + sep + name, known: each, wasUnseen, isRespelt });
    }
    return listing;
  }

  /** Also notes the files that need a look every time. */
  private isCovered({ path, known }: Stop, stats: Stats | undefined, pass: Pass): boolean {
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
    return true;
  }

  private note({ path, known, wasUnseen }: Stop, { stats, stamp, entry, now }: Sight, pass: Pass): void {
    const changed = !sameEntry(known?.entry, entry);
    const isOld = !known && wasUnseen && stats && (entry?.type === 'dir' || stats.ctimeMs < pass.lastLook);
    if (changed && !isOld && !isSameUnstored(known, stamp))
      pass.report({ path, before: known?.entry, after: entry });
    const settled = stats && stamp !== undefined && now - changedAt(path, stats, stamp) > racyMsOf(stats);
    // A large file can be the same and yet have gained or lost its hash, or have a new stamp.
    const isRestated =
      entry?.type === 'file' &&
      known?.entry.type === 'file' &&
      (entry.hash !== known.entry.hash || entry.stamp !== known.entry.stamp);
    if (changed || isRestated || (entry && settled && known?.stamp !== stamp))
      this.manifest.set(path, entry && (settled ? { entry, stamp } : { entry }));
  }

  private noteNew(stop: Stop, { stats, stamp, digest, content, hash, now }: ReadFile, pass: Pass): void {
    const { path } = stop;
    this.looks++;
    addTo(stop.listing, digest);
    // A pass that came this way twice may since have noted the file, or that its folder has gone.
    if (this.manifest.get(path) || !this.manifest.directories.has(dirname(path))) return;
    stop.wasUnseen = this.unseen.delete(path) || stop.wasUnseen;
    const limit = this.sizeLimit(undefined, stats, pass);
    const entry =
      stats.size <= limit ? fileEntry(stats, this.store.put(content, hash)) : this.fileAt(path, limit);
    this.note(stop, { stats, stamp, entry, now }, pass);
  }

  /** Whatever else has taken the file's place since a worker saw it is left to the next look. */
  private fileAt(path: string, limit: number): Entry | undefined {
    const stats = statOf(path);
    return stats?.isFile() ? capture(path, this.keep, stats, limit) : undefined;
  }

  /** Undefined if the file could not be read whole. */
  private *inChunks(path: string, stats: Stats): Generator<undefined, Entry | undefined> {
    const hash = yield* this.store.putFileInSteps(path, stats);
    const stamp = stats.size > MAX_CHECKPOINT_BYTES ? { stamp: stampOf(stats) } : {};
    return hash ? { ...fileEntry(stats, hash), ...stamp } : undefined;
  }

  private stampAt(path: string, stats: Stats, known: Known | undefined): string {
    const mayHaveSides = this.databases.has(path) || hadSides(known?.stamp) || hasDatabaseName(path);
    return mayHaveSides ? stampWithSides(path, stats) : stampOf(stats);
  }

  private readonly keep = (content: Buffer) => this.store.put(content);

  /** The snapshot leaves a quarter of the quota to history, and keeps its last quarter for small files. */
  private sizeLimit(known: Known | undefined, stats: BriefStats | undefined, { quota }: Pass): number {
    if (stats && stats.size > MAX_CHECKPOINT_BYTES) {
      const room = quota * (hashOf(known?.entry) ? 0.75 : 0.5) - this.manifest.bytes + storedSize(known);
      return this.store.hasRoomFor(stats.size) ? Math.min(MAX_LARGE_FILE_BYTES, quota / 4, room) : 0;
    }
    const used = this.manifest.bytes / quota;
    if (used < 0.5 || hashOf(known?.entry)) return MAX_CHECKPOINT_BYTES;
    return used < 0.75 ? SMALL_FILE_BYTES : 0;
  }

  /** Forgets a path and all below it, as no change. */
  drop(path: string): void {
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
